#include "core/report/typography.h"

#include <gmock/gmock.h>

#include "core/base/random.h"

namespace indicarta::report {
namespace {

using ::testing::ElementsAre;
using ::testing::MatchesRegex;

TEST(SanitizeXmlText, PreservesMarkupAndNonLatinScripts) {
  const std::string text = "<a href=\"x\">& città 人口 سكان 😀";
  EXPECT_EQ(sanitize_xml_text(text), text);
}

TEST(SanitizeXmlText, ReplacesWhiteSpaceBySpaces) { EXPECT_EQ(sanitize_xml_text("a\tb\r\nc"), "a b  c"); }

TEST(SanitizeXmlText, ReplacesForbiddenCodePoints) {
  EXPECT_EQ(sanitize_xml_text(std::string("a\0b\x1b", 4)), "a�b�");
  EXPECT_EQ(sanitize_xml_text("\xef\xbf\xbf"), "�") << "the noncharacter U+FFFF";
  EXPECT_EQ(sanitize_xml_text(std::string{'\xe2', '\x80', '\xae'}), "�") << "the right-to-left override U+202E";
}

TEST(SanitizeXmlText, ReplacesEachByteOfInvalidUtf8) {
  EXPECT_EQ(sanitize_xml_text("citt\xe0 x"), "citt� x") << "Latin-1";
  EXPECT_EQ(sanitize_xml_text("\xc0\xbc"), "��") << "an overlong encoding of <";
  EXPECT_EQ(sanitize_xml_text("\xed\xa0\x80"), "���") << "a surrogate";
  EXPECT_EQ(sanitize_xml_text("\xf4\x90\x80\x80"), "����") << "a code point above U+10FFFF";
  EXPECT_EQ(sanitize_xml_text("x\xe4\xba"), "x��") << "a truncated sequence";
}

TEST(WrapText, BreaksAfterSpacesAndUnderscores) {
  EXPECT_THAT(wrap_text("share of people", estimate_text_width("share of p"), 3), ElementsAre("share of", "people"));
  EXPECT_THAT(wrap_text("share_of_people", estimate_text_width("share_of_p"), 3), ElementsAre("share_of_", "people"));
}

TEST(WrapText, KeepsTextThatFitsExactly) {
  EXPECT_THAT(wrap_text("short", estimate_text_width("short"), 1), ElementsAre("short"));
}

TEST(WrapText, ElidesMiddleOfOverlongText) {
  const auto lines = wrap_text("start" + std::string(1'000'000, 'x') + "2021", 150, 1);
  EXPECT_THAT(lines, ElementsAre(MatchesRegex("startx*…x*2021")));
}

TEST(WrapText, RespectsLimitsForRandomBytes) {
  constexpr double kMaxWidth = 100;
  constexpr int kMaxLineCount = 2;
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text(random.next_index(120), ' ');
    for (char& byte : text) byte = static_cast<char>(random.next_index(256));
    const auto lines = wrap_text(text, kMaxWidth, kMaxLineCount);
    EXPECT_LE(lines.size(), kMaxLineCount);
    for (const std::string& line : lines) {
      EXPECT_LE(estimate_text_width(line), kMaxWidth + 1e-6);
      EXPECT_EQ(sanitize_xml_text(line), line);
    }
  }
}

}  // namespace
}  // namespace indicarta::report
