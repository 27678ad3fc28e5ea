#pragma once

#include <any>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace indicarta {

/// Reports input data or options that the user must change. The message is translated text for the user.
///
/// Code in `core` does not know the parameters of its caller, so its message gives the cause and the values, and an
/// error code of its module identifies the case. The algorithm appends the remedy for that code: see ErrorAdvice.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}

  template <typename Code>
    requires std::is_enum_v<Code>
  InputError(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  /// Returns the error code if it has the type `Code`.
  template <typename Code>
  [[nodiscard]] std::optional<Code> get_code() const {
    const Code* code = std::any_cast<Code>(&code_);
    return code != nullptr ? std::optional(*code) : std::nullopt;
  }

 private:
  std::any code_;
};

/// Reports that the user cancelled the run.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace indicarta
