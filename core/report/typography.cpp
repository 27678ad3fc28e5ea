#include "core/report/typography.h"

#include <algorithm>
#include <ranges>
#include <span>

#include <boost/locale/utf.hpp>

namespace indicarta::report {
namespace {

/// A code point and its UTF-8 encoding.
struct Character {
  char32_t code_point = 0;
  std::string_view bytes;
};
using CharacterSpan = std::span<const Character>;

constexpr Character kSpace = {' ', " "};
constexpr Character kReplacementCharacter = {0xfffd, "\xef\xbf\xbd"};
constexpr Character kEllipsis = {0x2026, "\xe2\x80\xa6"};

bool is_in_range(char32_t code_point, char32_t first, char32_t last) {
  return code_point >= first && code_point <= last;
}

/// Decodes the first character of `text`, which must not be empty. An invalid sequence gives U+0000 with no bytes.
Character decode_first_character(std::string_view text) {
  namespace utf = boost::locale::utf;
  auto next = text.begin();
  const utf::code_point code_point = utf::utf_traits<char>::decode(next, text.end());
  if (code_point == utf::illegal || code_point == utf::incomplete) return {};
  return {.code_point = code_point, .bytes = std::string_view(text.begin(), next)};
}

bool is_forbidden(char32_t code_point) {
  const bool is_control = code_point < ' ' || is_in_range(code_point, 0x7f, 0x9f);
  // These are the line and paragraph separators, and the bidirectional embeddings, overrides and isolates.
  const bool is_layout_control = is_in_range(code_point, 0x2028, 0x202e) || is_in_range(code_point, 0x2066, 0x2069);
  const bool is_noncharacter = is_in_range(code_point, 0xfffe, 0xffff);
  return is_control || is_layout_control || is_noncharacter;
}

Character sanitize_character(const Character& character) {
  if (is_in_range(character.code_point, '\t', '\r')) return kSpace;
  return is_forbidden(character.code_point) ? kReplacementCharacter : character;
}

/// Returns `kept_count` characters from the two ends of `text`, with an ellipsis between them.
std::vector<Character> elide_middle(CharacterSpan text, std::size_t kept_count) {
  const std::size_t suffix_length = kept_count / 2;
  auto elided = text.first(kept_count - suffix_length) | std::ranges::to<std::vector>();
  elided.push_back(kEllipsis);
  elided.append_range(text.last(suffix_length));
  return elided;
}

/// Decodes and sanitizes `text`, and elides it to `max_length` characters. The result refers to the bytes of `text`.
std::vector<Character> decode_text(std::string_view text, std::size_t max_length = kMaxLabelLength) {
  std::vector<Character> characters;
  while (!text.empty()) {
    const Character character = decode_first_character(text);
    // Each byte of an invalid sequence is replaced separately.
    text.remove_prefix(std::max<std::size_t>(character.bytes.size(), 1));
    characters.push_back(sanitize_character(character));
  }
  if (characters.size() > max_length) return elide_middle(characters, max_length - 1);
  return characters;
}

std::string encode_text(CharacterSpan text) {
  std::string bytes;
  for (const Character& character : text) bytes += character.bytes;
  return bytes;
}

/// Returns an upper estimate of a glyph's advance width, as a multiple of the font size.
double estimate_glyph_width_in_ems(char32_t code_point) {
  if (code_point < 0x80) {
    const auto is_one_of = [&](std::string_view set) { return set.contains(static_cast<char>(code_point)); };
    if (is_one_of("ijlIJ'")) return 0.3;
    if (is_one_of(" .,:;/\\|")) return 0.34;
    if (is_one_of("frt()[]-!")) return 0.42;
    if (is_one_of("csz_")) return 0.55;
    if (is_one_of("mMW@%")) return 1.02;
    if (is_one_of("w#+<=>^~&")) return 0.84;
    return is_in_range(code_point, 'A', 'Z') ? 0.79 : 0.64;
  }
  const bool is_combining_mark = is_in_range(code_point, 0x300, 0x36f);
  if (is_combining_mark) return 0;
  const bool is_lowercase_latin1 = is_in_range(code_point, 0xe7, 0xff);
  if (is_lowercase_latin1) return 0.64;
  const bool is_lowercase_greek = is_in_range(code_point, 0x3ac, 0x3ce);
  const bool is_lowercase_cyrillic = is_in_range(code_point, 0x430, 0x45f);
  if (is_lowercase_greek || is_lowercase_cyrillic) return 0.8;
  // The other alphabets before Devanagari, punctuation, mathematical symbols and CJK take about one em. Indic scripts,
  // emoji and the rest can be wider.
  const bool is_one_em_wide =
      code_point < 0x900 || is_in_range(code_point, 0x2000, 0x22ff) || is_in_range(code_point, 0x2e80, 0xffff);
  return is_one_em_wide ? 1.05 : 1.35;
}

double estimate_glyph_width(const Character& character) {
  return estimate_glyph_width_in_ems(character.code_point) * kFontSize;
}

bool can_break_after(const Character& character) {
  const bool is_cjk = is_in_range(character.code_point, 0x2e80, 0x9fff);
  return character.code_point == ' ' || character.code_point == '_' || is_cjk;
}

enum class BreakMode { kAfterWords, kAnywhere };

/// Returns how many characters of `text` go on its first line, which is at least one. Trailing spaces may overflow.
std::size_t find_line_length(CharacterSpan text, double max_width, BreakMode mode) {
  constexpr double kWidthTolerance = 1e-9;
  double width = 0;
  std::size_t last_word_end = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    width += estimate_glyph_width(text[i]);
    const bool is_overflowing = i > 0 && width > max_width + kWidthTolerance && text[i].code_point != ' ';
    if (is_overflowing) return mode == BreakMode::kAfterWords && last_word_end > 0 ? last_word_end : i;
    if (can_break_after(text[i])) last_word_end = i + 1;
  }
  return text.size();
}

std::vector<std::string> break_lines(CharacterSpan text, double max_width, BreakMode mode) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t length = find_line_length(text, max_width, mode);
    std::string line = encode_text(text.first(length));
    line.erase(line.find_last_not_of(' ') + 1);
    lines.push_back(std::move(line));
    text = text.subspan(length);
  }
  return lines;
}

}  // namespace

std::string sanitize_xml_text(std::string_view text, std::size_t max_length) {
  return encode_text(decode_text(text, max_length));
}

double estimate_text_width(std::string_view text) {
  double width = 0;
  for (const Character& character : decode_text(text)) width += estimate_glyph_width(character);
  return width;
}

double estimate_longest_word_width(std::string_view text) {
  double max_width = 0;
  double word_width = 0;
  for (const Character& character : decode_text(text)) {
    if (character.code_point != ' ') word_width += estimate_glyph_width(character);
    max_width = std::max(max_width, word_width);
    if (can_break_after(character)) word_width = 0;
  }
  return max_width;
}

std::vector<std::string> wrap_text(std::string_view text, double max_width, int max_line_count) {
  const auto characters = decode_text(text);
  auto lines = break_lines(characters, max_width, BreakMode::kAfterWords);
  if (std::ssize(lines) > max_line_count) lines = break_lines(characters, max_width, BreakMode::kAnywhere);
  std::size_t kept_count = characters.size();
  while (std::ssize(lines) > max_line_count && kept_count > 0) {
    // Removing 2% of the characters at a time bounds the number of attempts for long text.
    kept_count -= 1 + kept_count / 50;
    lines = break_lines(elide_middle(characters, kept_count), max_width, BreakMode::kAnywhere);
  }
  return lines;
}

}  // namespace indicarta::report
