#pragma once

#include <QDir>
#include <QString>

namespace indicarta {

/// Returns the file URL of a `page` of the manual, such as "algorithms/pca", or an empty string if it is not installed.
///
/// The manual is installed as Markdown in `plugin_directory`. The first call converts it to HTML in the user's profile.
[[nodiscard]] QString get_help_url(const QDir& plugin_directory, const QString& page);

}  // namespace indicarta
