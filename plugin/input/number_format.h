#pragma once

#include <QString>
#include <optional>
#include <string>

namespace indicarta {

/// The separators of numbers that are stored as text.
struct NumberFormat {
  char decimal_separator;
  /// Spaces and apostrophes also separate thousands, in every format.
  char thousands_separator;
};

inline constexpr NumberFormat kDecimalPointFormat = {.decimal_separator = '.', .thousands_separator = ','};
inline constexpr NumberFormat kDecimalCommaFormat = {.decimal_separator = ',', .thousands_separator = '.'};

/// Returns nothing unless all of `text` is a number in `format`. Thousands separators must delimit groups of exactly
/// three digits.
///
/// QLocale is unsuitable: its rules differ between Qt versions, and it may accept the point in 0.125 or 1234.567 as a
/// thousands separator.
[[nodiscard]] std::optional<double> parse_number(const QString& text, NumberFormat format);

/// Formats `value` with all the decimal digits that a double preserves.
[[nodiscard]] std::string format_exact(double value);

/// A number as a publisher writes it, split into its digits and the signs around them.
struct AnnotatedNumber {
  /// The digits, with their separators and their sign, for parse_number().
  QString digits;
  /// A percent, per mille or currency sign.
  QString unit;
  /// Eurostat's flag letters, or asterisks.
  QString flags;
  bool has_parentheses = false;
  /// Whether a plus sign follows the digits, as in the US Census Bureau's "250,000+".
  bool is_top_code = false;
  /// Whether a minus sign follows the digits, as in "2,500-".
  bool is_bottom_code = false;
};

/// Splits `text`, whose digits and signs may be those of any script. Returns nothing if it contains anything else,
/// such as a word, a range or a comparison.
[[nodiscard]] std::optional<AnnotatedNumber> split_annotations(const QString& text);

/// Returns whether `text` is a number in either format, with or without annotations.
[[nodiscard]] bool is_number_text(const QString& text);

/// Returns whether `text` is a combination of Eurostat's flag letters, such as "p" or "bu".
[[nodiscard]] bool is_flag_text(const QString& text);

}  // namespace indicarta
