#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <optional>
#include <ranges>

namespace indicarta {
namespace {

/// Every integer below this magnitude is exact in a double, so all its digits are significant.
constexpr double kMaxFixedNotationMagnitude = 1e15;

std::atomic<std::string (*)(const char*)> active_translator = nullptr;

/// Formats `value` with std::to_chars, but omits the minus sign if all the digits are zero.
std::string format_number(double value, std::chars_format format, int precision) {
  std::array<char, 400> buffer{};  // The largest double has 309 integer digits.
  const auto result = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format, precision);
  std::string text(buffer.data(), result.ptr);
  const bool is_negative_zero = text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos;
  if (is_negative_zero) text.erase(0, 1);
  return text;
}

struct PluralForms {
  std::string_view singular;
  std::string_view plural;
  /// The text after the closing brace.
  std::string_view rest;
};

/// Parses a choice such as {1|row|rows} at the start of `text`.
std::optional<PluralForms> parse_plural_forms(std::string_view text) {
  constexpr std::size_t kSingularStart = 3;
  if (!text.starts_with('{') || text.find('|') != kSingularStart - 1) return std::nullopt;
  const std::size_t separator = text.find('|', kSingularStart);
  const std::size_t end = text.find('}', separator);
  if (end == std::string_view::npos) return std::nullopt;
  return PluralForms{.singular = text.substr(kSingularStart, separator - kSingularStart),
                     .plural = text.substr(separator + 1, end - separator - 1),
                     .rest = text.substr(end + 1)};
}

}  // namespace

std::string format_significant(double value, int digit_count) {
  const double magnitude = std::abs(value);
  if (magnitude >= std::pow(10.0, digit_count - 1) && magnitude < kMaxFixedNotationMagnitude) {
    return format_fixed(value, 0);
  }
  return format_number(value, std::chars_format::general, digit_count);
}

std::string format_fixed(double value, int decimal_count) {
  return format_number(value, std::chars_format::fixed, decimal_count);
}

std::string format_percent(double proportion, int decimal_count) {
  return format_fixed(100 * proportion, decimal_count) + "%";
}

std::string join_truncated(std::span<const std::string> items, std::size_t max_count) {
  const auto listed_items = items.first(std::min(items.size(), max_count));
  auto text = listed_items | std::views::join_with(std::string_view(", ")) | std::ranges::to<std::string>();
  if (items.size() <= max_count) return text;
  return tr("%1 and %2 more", text, items.size() - max_count);
}

std::string translate_and_fill(const char* pattern, std::initializer_list<TextArgument> arguments) {
  const auto translator = active_translator.load();
  const std::string translated = translator != nullptr ? translator(pattern) : pattern;
  std::string text;
  for (std::string_view rest = translated; !rest.empty();) {
    const int argument_index = rest.size() > 1 ? rest[1] - '1' : -1;
    const TextArgument* argument =
        argument_index >= 0 && argument_index < std::ssize(arguments) ? arguments.begin() + argument_index : nullptr;
    const auto forms = argument != nullptr ? parse_plural_forms(rest) : std::nullopt;
    if (forms) {
      text += argument->text == "1" ? forms->singular : forms->plural;
      rest = forms->rest;
    } else if (argument != nullptr && rest.front() == '%') {
      text += argument->text;
      rest.remove_prefix(2);
    } else {
      text += rest.front();
      rest.remove_prefix(1);
    }
  }
  return text;
}

void set_translator(std::string (*translator)(const char*)) { active_translator = translator; }

}  // namespace indicarta
