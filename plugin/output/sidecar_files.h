#pragma once

#include <QString>

namespace indicarta {

/// Returns the XML document `text` as the contents of a .qml or .qmd file of the dataset `dataset_path`. A final
/// comment has the dataset's extension and a checksum.
[[nodiscard]] QByteArray sign_sidecar(const QString& text, const QString& dataset_path);

/// Returns whether `sidecar_path` is an unedited result of sign_sidecar() that describes no existing dataset other than
/// `dataset_path`.
[[nodiscard]] bool is_own_sidecar(const QString& sidecar_path, const QString& dataset_path);

}  // namespace indicarta
