#pragma once

#include <concepts>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

/// Formatting and translation of text for users. Every std::string in the project is UTF-8, and no function here
/// depends on the locale.
namespace indicarta {

/// Formats `value` with `digit_count` significant digits, without trailing zeros. Below 10^15, the integer digits are
/// all kept.
[[nodiscard]] std::string format_significant(double value, int digit_count = 4);
/// Formats `value` with exactly `decimal_count` decimals. A result of zero has no sign.
[[nodiscard]] std::string format_fixed(double value, int decimal_count);
/// Formats a `proportion` from 0 to 1 as a percentage, such as "12.5%".
[[nodiscard]] std::string format_percent(double proportion, int decimal_count = 1);
/// Joins the first `max_count` of `items` with commas, and appends the number of the others: "a, b and 3 more".
[[nodiscard]] std::string join_truncated(std::span<const std::string> items, std::size_t max_count = 10);

/// An argument of tr(), converted to text.
struct TextArgument {
  TextArgument(std::string_view value) : text(value) {}
  TextArgument(std::integral auto value) : text(std::to_string(value)) {}
  TextArgument(double value) : text(format_significant(value)) {}
  std::string text;
};

/// The non-template implementation of tr().
[[nodiscard]] std::string translate_and_fill(const char* pattern, std::initializer_list<TextArgument> arguments);

/// Translates `pattern`, which must be a string literal, and replaces the placeholders %1 … %9 with `arguments`, whose
/// own text is not expanded. {2|row|rows} becomes its first form if the second argument is 1, and else its second.
template <typename... Arguments>
[[nodiscard]] std::string tr(const char* pattern, const Arguments&... arguments) {
  return translate_and_fill(pattern, {TextArgument(arguments)...});
}

/// Sets the function that tr() translates with. Without a `translator`, the text stays in English.
void set_translator(std::string (*translator)(const char* pattern));

}  // namespace indicarta
