#pragma once

#include <string>
#include <string_view>

#include <cpl_error.h>
#include <cpl_string.h>

namespace indicarta {

/// Records the first error and the first warning that GDAL reports on the current thread during its lifetime. QGIS
/// ignores several errors, such as a disk that becomes full while a file is being closed.
class ScopedGdalErrorHandler {
 public:
  ScopedGdalErrorHandler() { CPLPushErrorHandlerEx(&ScopedGdalErrorHandler::record_message, this); }
  ~ScopedGdalErrorHandler() { CPLPopErrorHandler(); }
  ScopedGdalErrorHandler(const ScopedGdalErrorHandler&) = delete;
  ScopedGdalErrorHandler& operator=(const ScopedGdalErrorHandler&) = delete;

  [[nodiscard]] bool has_error() const { return !first_error_.empty(); }
  /// Returns an empty string if there was no error.
  [[nodiscard]] const std::string& get_first_error() const { return first_error_; }
  /// Returns an empty string if there was no warning. A warning may mean that a value did not fit the format.
  [[nodiscard]] const std::string& get_first_warning() const { return first_warning_; }

 private:
  static void CPL_STDCALL record_message(CPLErr level, CPLErrorNum, const char* message) {
    auto& handler = *static_cast<ScopedGdalErrorHandler*>(CPLGetErrorHandlerUserData());
    const std::string_view text = message;
    // When GDAL looks up a table's constraints, it folds the case of a non-ASCII name such as "città" differently from
    // SQLite. The resulting error is harmless.
    if (text.starts_with("Cannot find table ") && CPLIsASCII(message, text.size()) == 0) return;
    // GDAL only warns of a number that is too wide for a Shapefile field, although it stores a different number.
    const bool is_data_loss = text.contains("not successfully written");
    if ((level >= CE_Failure || is_data_loss) && handler.first_error_.empty()) handler.first_error_ = message;
    if (level == CE_Warning && handler.first_warning_.empty()) handler.first_warning_ = message;
  }

  std::string first_error_;
  std::string first_warning_;
};

}  // namespace indicarta
