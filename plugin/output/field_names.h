#pragma once

#include <QStringList>
#include <optional>

namespace indicarta {

/// Returns a name for each of `requested_names`, such that no two are equal when letter case is ignored.
///
/// A duplicate gets the suffix _2, _3 and so on, as in QGIS. With `max_bytes`, each name is also truncated to that
/// length in UTF-8, and made valid for a Shapefile, which is the only format with such a limit.
[[nodiscard]] QStringList make_unique_field_names(const QStringList& requested_names,
                                                  std::optional<int> max_bytes = std::nullopt);

}  // namespace indicarta
