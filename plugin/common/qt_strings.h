#pragma once

#include <QString>
#include <filesystem>
#include <string>

#include "core/base/text.h"

namespace indicarta {

/// These convert between QString and the UTF-8 that every std::string of the project contains.
[[nodiscard]] inline QString to_qt(const std::string& text) { return QString::fromStdString(text); }
[[nodiscard]] inline std::string from_qt(const QString& text) { return text.toStdString(); }

/// Converts `path` through UTF-16, so that the result does not depend on the locale.
[[nodiscard]] inline std::filesystem::path to_filesystem_path(const QString& path) { return path.toStdU16String(); }

/// Truncates an attribute value or a name to a length that suits a message.
[[nodiscard]] inline std::string make_excerpt(const QString& text) {
  constexpr int kMaxLength = 60;
  return text.size() > kMaxLength ? from_qt(text.left(kMaxLength)) + "…" : from_qt(text);
}

}  // namespace indicarta
