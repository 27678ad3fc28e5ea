#pragma once

#include <concepts>
#include <optional>
#include <string>

#include <gmock/gmock.h>

#include "core/base/errors.h"

namespace indicarta::testing {

/// Calls `function`, and returns the InputError that it throws, if any.
[[nodiscard]] std::optional<InputError> capture_input_error(const auto& function) {
  try {
    static_cast<void>(function());
  } catch (const InputError& error) {
    return error;
  }
  return std::nullopt;
}

/// Calls `function`, and returns the code of the InputError that it throws, if it throws one with a code of this type.
template <typename Code>
[[nodiscard]] std::optional<Code> capture_error_code(const auto& function) {
  return capture_input_error(function).and_then(&InputError::get_code<Code>);
}

/// Expects `error` to be present, with `expected_code` and a message that contains `expected_text`.
template <typename Code>
void expect_input_error(const std::optional<InputError>& error, Code expected_code, const std::string& expected_text) {
  ASSERT_TRUE(error.has_value()) << "Expected an InputError that contains: " << expected_text;
  EXPECT_EQ(error->get_code<Code>(), expected_code) << error->what();
  EXPECT_THAT(error->what(), ::testing::HasSubstr(expected_text));
}

/// Expects `function` to throw such an error.
template <typename Code>
void expect_input_error(const std::invocable auto& function, Code expected_code, const std::string& expected_text) {
  expect_input_error(capture_input_error(function), expected_code, expected_text);
}

}  // namespace indicarta::testing
