// A GeoPackage that holds only an earlier version of an output, and that no program has open, can be replaced by
// renaming. That avoids copying the new layer into it, which would add a fifth to the time of a PCA.
#pragma once

#include <QString>

#include "plugin/common/data_source.h"

namespace indicarta {

/// Returns whether `target.file` is a GeoPackage with nothing but the table `target.table`, its metadata, and the style
/// named `style_name`.
[[nodiscard]] bool has_only_table(const DataSource& target, const QString& style_name);

/// Returns false only if it is certain that no process has the database `path` open, and that it has no other name.
[[nodiscard]] bool may_be_in_use(const QString& path);

}  // namespace indicarta
