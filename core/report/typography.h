#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Measures and wraps text without access to the fonts of the reader's browser. Widths are in CSS pixels.
namespace indicarta::report {

/// The font size and line height of all text in charts. The font size must match that of `svg` in style.css.
inline constexpr double kFontSize = 12;
inline constexpr double kLineHeight = 14;

/// The maximum number of code points in a paragraph. It allows for a list of 200 long field names.
inline constexpr std::size_t kMaxTextLength = 30'000;
/// The maximum number of code points in a label. The functions that measure and wrap text elide a longer one first.
inline constexpr std::size_t kMaxLabelLength = 400;

/// Returns `text` with only the characters that XML allows and that cannot affect the surrounding text.
///
/// Each white space character becomes a space. Invalid UTF-8 bytes, control characters and bidirectional overrides
/// become U+FFFD. Text of more than `max_length` code points is elided in the middle. Markup is not escaped.
[[nodiscard]] std::string sanitize_xml_text(std::string_view text, std::size_t max_length = kMaxTextLength);

/// Returns an upper estimate of the width at kFontSize. It holds for DejaVu Sans, the widest common fallback font.
[[nodiscard]] double estimate_text_width(std::string_view text);
/// Returns the width of the longest substring of `text` that contains no line break opportunity.
[[nodiscard]] double estimate_longest_word_width(std::string_view text);

/// Breaks `text` into lines of at most `max_width`, after spaces and underscores where possible.
///
/// Text that needs more than `max_line_count` lines is elided in the middle, because similar names tend to differ at
/// their ends.
[[nodiscard]] std::vector<std::string> wrap_text(std::string_view text, double max_width, int max_line_count);

}  // namespace indicarta::report
