#include "plugin/input/number_format.h"

#include <QRegularExpression>
#include <QVarLengthArray>
#include <algorithm>
#include <limits>

#include "core/base/text.h"

namespace indicarta {
namespace {

constexpr QChar kTypographicApostrophe(0x2019);

/// Maps a character of a number in `format` to its ASCII equivalent in kDecimalPointFormat. The result is not positive
/// if there is none.
char normalize_character(QChar character, NumberFormat format) {
  const bool is_thousands_separator = character == format.thousands_separator || character.isSpace() ||
                                      character == '\'' || character == kTypographicApostrophe;
  if (is_thousands_separator) return ',';
  if (character == format.decimal_separator) return '.';
  return character.toLatin1();
}

/// Maps digits of any script, dashes and full-width forms to ASCII, and removes invisible formatting characters.
/// Unicode's NFKC is unsuitable: it would turn 10² into 102.
QString convert_to_ascii_signs(const QString& text) {
  constexpr char32_t kFullWidthOffset = U'！' - U'!';
  QString converted;
  for (char32_t code_point : text.toUcs4()) {
    const QChar::Category category = QChar::category(code_point);
    if (category == QChar::Other_Format) continue;
    if (category == QChar::Number_DecimalDigit) code_point = U'0' + QChar::digitValue(code_point);
    if (code_point >= U'！' && code_point <= U'～') code_point -= kFullWidthOffset;
    if (code_point == U'−' || code_point == U'﹣' || (code_point >= U'‐' && code_point <= U'―')) code_point = U'-';
    // These are the Arabic decimal separator, thousands separator and percent sign.
    if (code_point == U'\u066B') code_point = U'.';
    if (code_point == U'\u066C') code_point = U'\'';
    if (code_point == U'\u066A') code_point = U'%';
    converted += QString::fromUcs4(&code_point, 1);
  }
  return converted.trimmed();
}

QRegularExpression make_annotated_number_pattern() {
  const QString unit =
      R"((?:[%‰]|[A-Z]{0,2}\p{Sc}|zł|Kč|kr\.?|Ft|lei|лв\.?|[円元원]|CHF|CZK|DKK|EUR|GBP|HUF|JPY|NOK|PLN|SEK|USD))";
  const QString pattern = R"(^(?<unit1>UNIT)?\s*(?<open>\()?\s*(?<sign1>[-+])?\s*(?<unit2>UNIT)?\s*(?<sign2>[-+])?)"
                          R"((?<digits>[.,]?\d(?:[\d.,'’\s]*\d)?(?:[eE][-+]?\d+)?))"
                          R"(\s*(?<unit3>UNIT)?\s*(?<close>\))?\s*(?<unit4>UNIT)?(?<bound>[-+])?)"
                          R"((?:\s+(?<letters1>[a-z]+)|\s*\((?<letters2>[a-z]+)\)|\s*(?<asterisks>\*{1,3}))?$)";
  return QRegularExpression(QString(pattern).replace("UNIT", unit), QRegularExpression::UseUnicodePropertiesOption);
}

}  // namespace

std::optional<double> parse_number(const QString& text, NumberFormat format) {
  QVarLengthArray<char, 64> normalized;
  for (const QChar character : text) {
    const char ascii = normalize_character(character, format);
    if (ascii <= 0) return std::nullopt;
    normalized.append(ascii);
  }
  if (normalized.contains(',')) {
    static const QRegularExpression kGroupedNumber(R"(^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$)");
    const QString grouped_text = QString::fromLatin1(normalized.data(), normalized.size());
    if (!kGroupedNumber.match(grouped_text).hasMatch()) return std::nullopt;
    normalized.erase(std::remove(normalized.begin(), normalized.end(), ','), normalized.end());
  }
  bool is_number = false;
  const double value = QByteArray(normalized.data(), normalized.size()).toDouble(&is_number);
  return is_number ? std::optional(value) : std::nullopt;
}

std::string format_exact(double value) { return format_significant(value, std::numeric_limits<double>::digits10); }

std::optional<AnnotatedNumber> split_annotations(const QString& text) {
  // The limit bounds the pattern's backtracking.
  constexpr int kMaxLength = 64;
  static const QRegularExpression kPattern = make_annotated_number_pattern();
  if (text.size() > kMaxLength) return std::nullopt;
  const QRegularExpressionMatch match = kPattern.match(convert_to_ascii_signs(text).simplified());
  if (!match.hasMatch()) return std::nullopt;
  QStringList units = {match.captured("unit1"), match.captured("unit2"), match.captured("unit3"),
                       match.captured("unit4")};
  units.removeAll(QString());
  const QString sign = match.captured("sign1") + match.captured("sign2");
  const QString letters = match.captured("letters1") + match.captured("letters2");
  const QString bound = match.captured("bound");
  const QString parentheses = match.captured("open") + match.captured("close");
  const bool has_parentheses = !parentheses.isEmpty();
  if (units.size() > 1 || sign.size() > 1 || (!letters.isEmpty() && !is_flag_text(letters))) return std::nullopt;
  if (has_parentheses && (parentheses != "()" || !sign.isEmpty() || !bound.isEmpty())) return std::nullopt;
  return AnnotatedNumber{.digits = (has_parentheses ? QString("-") : sign) + match.captured("digits"),
                         .unit = units.value(0),
                         .flags = letters + match.captured("asterisks"),
                         .has_parentheses = has_parentheses,
                         .is_top_code = bound == "+",
                         .is_bottom_code = bound == "-"};
}

bool is_number_text(const QString& text) {
  const std::optional<AnnotatedNumber> number = split_annotations(text);
  return number &&
         (parse_number(number->digits, kDecimalPointFormat) || parse_number(number->digits, kDecimalCommaFormat));
}

bool is_flag_text(const QString& text) {
  // Eurostat sorts the letters. The letter m and three pairs are left out, because they usually mean million, billion,
  // crore and inch.
  static const QRegularExpression kPattern("^(?!(bn|cr|in)?$)b?c?d?e?f?i?n?p?r?s?u?z?$");
  return kPattern.match(text).hasMatch();
}

}  // namespace indicarta
