// Tests how attribute values are parsed and validated, through one algorithm.
#include <algorithm>
#include <format>

#include "tests/support/small_layer.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

/// Runs an unstandardized PCA of the small layer, with `values` as its field "a".
template <typename Values>
RunResult try_run_with_values(const Values& values, Arguments arguments = {}) {
  Layer layer = make_small_layer();
  layer.set_field("a", values);
  arguments["STANDARDIZE"] = "false";
  return try_run_algorithm("pca", make_small_layer_arguments(std::move(arguments), layer));
}

/// Expects a text field with `texts` to give exactly the same scores as a numeric field with `expected_values`.
void expect_parsed_as(const Strings& texts, const Vector& expected_values, const Arguments& arguments = {}) {
  const RunResult result = try_run_with_values(texts, arguments);
  ASSERT_TRUE(result.succeeded) << result.error;
  const Vector expected_scores = try_run_with_values(expected_values).read_output_layer().get_numbers("score1");
  EXPECT_EQ(max_abs_difference(result.read_output_layer().get_numbers("score1"), expected_scores), 0) << texts[0];
}

/// Each of these is a number with either decimal separator.
const Strings kAmbiguousTexts = {"1.500", "2.250", "987", "3", "4", "5"};

TEST(AttributeReader, ParsesAllDecimalAndThousandsSeparators) {
  const Vector values{{1234.5, 12.5, 1000, -3, 1234567, 0.125}};
  expect_parsed_as({"1,234.5", "12.5", "1e3", "-3", "1,234,567", ".125"}, values);
  expect_parsed_as({"1.234,5", " 12,5 ", "1E+03", "−3", "1.234.567", "0,125"}, values);
  expect_parsed_as({"1 234,5", "+12,50", "1\u00a0000", "-3", "1\u202f234\u202f567", "0,125"}, values);
  expect_parsed_as({"1'234.5", "12.5", "1’000", "-3", "1'234'567", "0.125"}, values);
}

TEST(AttributeReader, InfersDecimalSeparatorFromOneUnambiguousValue) {
  expect_parsed_as({"0.125", "1.500", "2.250", "3", "4", "5"}, Vector{{0.125, 1.5, 2.25, 3, 4, 5}});
  expect_parsed_as({"1234,567", "1,500", "2", "3", "4", "5"}, Vector{{1234.567, 1.5, 2, 3, 4, 5}});
}

TEST(AttributeReader, ThrowsOnAmbiguousDecimalSeparator) {
  EXPECT_THAT(try_run_with_values(kAmbiguousTexts).error,
              HasSubstr("is 1.5 with a decimal point, and 1500 with a decimal comma"));
}

TEST(AttributeReader, ResolvesAmbiguityWithDecimalParameter) {
  expect_parsed_as(kAmbiguousTexts, Vector{{1500, 2250, 987, 3, 4, 5}}, {{"DECIMAL", "comma"}});
  expect_parsed_as(kAmbiguousTexts, Vector{{1.5, 2.25, 987, 3, 4, 5}}, {{"DECIMAL", "point"}});
}

TEST(AttributeReader, ThrowsOnMixedDecimalSeparators) {
  EXPECT_THAT(try_run_with_values(Strings{"1.5", "2,5", "1", "3", "4", "5"}).error,
              HasSubstr("mixes decimal separators: it contains \"1.5\" (in feature 1) and \"2,5\" (in feature 2)"));
}

TEST(AttributeReader, ThrowsOnValueThatContradictsDecimalParameter) {
  EXPECT_THAT(try_run_with_values(Strings{"1.5", "2", "1", "3", "4", "5"}, {{"DECIMAL", "comma"}}).error,
              HasSubstr("\"1.5\" (in feature 1), which is not a number with DECIMAL=comma"));
}

TEST(AttributeReader, ThrowsOnNonNumericText) {
  for (const char* text : {"12%",  "1,2,3", "1 2", "<5",  "inf", "1.2.2024", "2024-01-02", "1-5",  "10k", "12 km",
                           "12 m", "12 bn", "12b", "10²", "½",   "(5",       "--5",        "0.5-", "3-",  "5 and up"}) {
    EXPECT_THAT(try_run_with_values(Strings{text, "2", "1", "3", "4", "5"}).error, HasSubstr(text));
  }
}

TEST(AttributeReader, ParsesSignsAndDigitsOfAnyScript) {
  const Vector values{{1234.5, -0.8, 0, 12, -3, 5}};
  expect_parsed_as({"1,234.5%", "-0.8 %", "0", "12％", "–3%", "5%"}, values);
  expect_parsed_as({"$1,234.50", "($0.80)", "$0", "$ 12", "$(3)", "$5"}, values);
  expect_parsed_as({"1.234,5 €", "-0,8 €", "0 €", "12\u00a0€", "€-3", "+5€"}, values);
  expect_parsed_as({"１，２３４．５", "－０．８", "٠", "१२", "\u200e−3", "５"}, values);
}

TEST(AttributeReader, ParsesRandomNumbersInEveryStyle) {
  const Strings units = {"", "%", " €", " zł"};
  const Strings flags = {"", " p", "*"};
  for (int seed = 0; seed < 4; ++seed) {
    const Vector values = (make_normal_matrix(6, 1, seed).array() * 1e5).round() / 100;
    Strings texts;
    for (const double value : values) {
      std::string digits = std::format("{:.2f}", std::abs(value));
      if (seed % 2 == 1) std::ranges::replace(digits, '.', ',');
      texts.push_back(std::format("{}{}{}{}", value < 0 ? "–" : "", digits, units[seed], flags[texts.size() % 3]));
    }
    expect_parsed_as(texts, values);
  }
}

TEST(AttributeReader, ThrowsOnMixedUnits) {
  EXPECT_THAT(try_run_with_values(Strings{"$1", "$2", "€4", "$3", "$7", "$5"}).error, HasSubstr("mixes units"));
}

TEST(AttributeReader, ThrowsOnParenthesesThatMayMarkUnreliableValue) {
  for (const Strings& texts : {Strings{"(12,3)", "11", "14", "13", "17", "15"}, {"(2)", "-1", "4", "3", "7", "5"}}) {
    EXPECT_THAT(try_run_with_values(texts).error, HasSubstr("unreliable"));
  }
}

TEST(AttributeReader, IgnoresAndCountsFlags) {
  const Strings texts = {"18.6 p", "16.5 bu", "12 b", "13*", "17 (e)", ": c"};
  EXPECT_THAT(try_run_with_values(texts, {{"NODATA", ":"}}).log, HasSubstr("5 values have flags"));
  expect_parsed_as({"18.6 p", "16.5 bu", "12 b", "13*", "17 (e)", "11"}, Vector{{18.6, 16.5, 12, 13, 17, 11}});
  expect_parsed_as({"18.6", "16.5", "12 b", "13", "17", "11"}, Vector{{18.6, 16.5, 12, 13, 17, 11}});
}

TEST(AttributeReader, ThrowsOnLetterThatMayMeanBillion) {
  for (const Strings& texts : {Strings{"12 b", "9000000", "4000000", "3000000", "7000000", "500"},
                               {"1.2 b", "900", "400", "300", "700", "500"},
                               {"12 b", "9 b", "4 b", "3 b", "7 b", "5 b"}}) {
    EXPECT_THAT(try_run_with_values(texts).error, HasSubstr("billion"));
  }
}

TEST(AttributeReader, ReadsTopAndBottomCodesAsBounds) {
  const Strings texts = {"250,000+", "2,500-", "53032", "98541", "178047", "90554"};
  expect_parsed_as(texts, Vector{{250000, 2500, 53032, 98541, 178047, 90554}});
  EXPECT_THAT(try_run_with_values(texts).log, HasSubstr("2 top- or bottom-coded values"));
}

TEST(AttributeReader, ReadsZeroValuesAlsoFromSavedModel) {
  const Strings texts = {"-", "2", "4", "3", "7", "5"};
  expect_parsed_as(texts, Vector{{0, 2, 4, 3, 7, 5}}, {{"ZERO_VALUES", "-"}});
  EXPECT_THAT(try_run_with_values(texts, {{"ZERO_VALUES", "-"}, {"NODATA", "-"}}).error, HasSubstr("in both"));
  const RunResult fitted =
      try_run_with_values(texts, {{"ZERO_VALUES", "-"}, {"OUTPUT_MODEL", make_temp_path("m.json")}});
  Layer layer = make_small_layer();
  layer.set_field("a", texts);
  const Layer applied =
      run_algorithm("applymodel", {{"INPUT", write_temp_layer(layer)}, {"MODEL", fitted.get_text("OUTPUT_MODEL")}})
          .read_output_layer();
  EXPECT_LT(max_abs_difference(applied.get_numbers("score1"), fitted.read_output_layer().get_numbers("score1")), 1e-12);
}

TEST(AttributeReader, ListsInvalidTextsOfAllFields) {
  Layer layer = make_small_layer();
  layer.set_field("a", Strings{"-", "x", "4", "3", "x", "5"});
  layer.set_field("b", Strings{"1", "(X)", "4", ".", "7", "5"});
  EXPECT_THAT(get_error_message("pca", make_small_layer_arguments({{"NODATA", "."}}, layer)),
              ::testing::AllOf(HasSubstr("NODATA=\".;-;x;(X)\""), HasSubstr("ZERO_VALUES=\"-\"")));
}

TEST(AttributeReader, InfersDecimalSeparatorFromOtherFields) {
  const auto run_with_other_field = [](const Strings& texts, const std::string& other_text) {
    Layer layer = make_small_layer();
    layer.set_field("a", texts);
    layer.set_field("other", Strings(6, other_text));
    return try_run_algorithm("pca", make_small_layer_arguments({{"STANDARDIZE", "false"}}, layer));
  };
  const auto expect_equal_scores = [](const RunResult& result, const Vector& values) {
    const Vector expected = try_run_with_values(values).read_output_layer().get_numbers("score1");
    EXPECT_EQ(max_abs_difference(result.read_output_layer().get_numbers("score1"), expected), 0);
  };
  expect_equal_scores(run_with_other_field({"1.500", "2.250", "4.125", "3.000", "7.001", "5.500"}, "0.21"),
                      Vector{{1.5, 2.25, 4.125, 3, 7.001, 5.5}});
  expect_equal_scores(run_with_other_field(kAmbiguousTexts, "12,5"), Vector{{1500, 2250, 987, 3, 4, 5}});
  // A latitude does not turn counts into decimals, and a date proves nothing.
  for (const char* other_text : {"45.4642", "31.12.2024"}) {
    EXPECT_THAT(run_with_other_field(kAmbiguousTexts, other_text).error, HasSubstr("ambiguous"));
  }
}

TEST(AttributeReader, MatchesFractionalSentinelInSinglePrecision) {
  EXPECT_EQ(try_run_with_values(Vector{{-999.9F, 1, 45, 61, 40, 7}}, {{"NODATA", "-999,9"}}).get_number("SKIPPED"), 1);
}

TEST(AttributeReader, ThrowsOnSentinelsNotSeparatedBySemicolons) {
  for (const char* nodata : {"-1,-2", "-1, -2", "-1 -2"}) {
    EXPECT_THAT(get_error_message("pca", make_small_layer_arguments({{"NODATA", nodata}})),
                HasSubstr("NODATA=\"-1;-2\""));
  }
}

TEST(AttributeReader, WarnsOfSentinelThatMayBeAList) {
  EXPECT_THAT(run_algorithm("pca", make_small_layer_arguments({{"NODATA", "98,99"}})).log,
              HasSubstr("the single number 98.99"));
}

TEST(AttributeReader, AcceptsTextSentinelWithSpaces) {
  EXPECT_EQ(run_algorithm("pca", make_small_layer_arguments({{"NODATA", "not known; 7"}})).get_number("SKIPPED"), 1);
}

TEST(AttributeReader, ThrowsOnUndecodableCategory) {
  const std::string latin1_csv = "name;a;b\nM\xFCller;1;2\nM\xF6ller;2;1\nM\xFCller;4;5\nM\xF6ller;3;7\n";
  const Arguments arguments = {
      {"INPUT", write_temp_file(latin1_csv, "t.csv")}, {"FIELDS", "a;b"}, {"GROUP_FIELD", "name"}};
  EXPECT_THAT(get_error_message("grouppca", arguments), HasSubstr("Distinct values could be merged"));
}

TEST(SentinelDetection, ThrowsOnCommonSentinelFarFromOtherValues) {
  for (const double sentinel : {-99.0, -9999.0, -999.9, -9998.0, -666666666.0, -222222222.0, -2147483647.0, -999.25,
                                -1e5, 1e20, -32768.0, 999999.0, -3.4028234663852886e38}) {
    EXPECT_THAT(try_run_with_values(Vector{{sentinel, 12000, 31000, 25000, 48000, 90000}}).error, HasSubstr("NODATA"))
        << sentinel;
  }
}

TEST(SentinelDetection, AcceptsCommonSentinelNearOtherValues) {
  EXPECT_TRUE(try_run_with_values(Vector{{-999, -800, 450, 1200, -40, 7}}).succeeded);
  EXPECT_TRUE(try_run_with_values(Vector{{999, 12, 450, 610, 40, 7}}).succeeded);
}

TEST(SentinelDetection, AcceptsOrdinaryOutlier) {
  EXPECT_TRUE(try_run_with_values(Vector{{-1234, 12, 45, 61, 40, 7}}).succeeded);
}

TEST(SentinelDetection, ThrowsOnSecondUndeclaredSentinel) {
  EXPECT_THAT(try_run_with_values(Vector{{-9999, -999, 45, 61, 40, 7}}, {{"NODATA", "-9999"}}).error,
              HasSubstr("NODATA=\"-9999;-999\""));
}

/// `rows` are the data rows of a CSV file with the fields a and b.
Arguments make_table_arguments(const std::string& rows) {
  return {{"INPUT", write_temp_file("a,b\n" + rows, "t.csv")}, {"FIELDS", "a;b"}};
}

const std::string kSmallCountRows = "1,3\n2,1\n4,4\n3,1\n5,2\n";
const std::string kPopulationRows = "1000,3\n2000,1\n4000,4\n3000,1\n5000,2\n";

TEST(TotalsRowDetection, ThrowsOnSumOfOtherRows) {
  const Strings tables = {
      kSmallCountRows + "15,11\n",           // Both fields have small totals.
      kPopulationRows + "15000,2.2\n",       // One field has a large total, and the other has a mean.
      kPopulationRows + "70,\n15070,2.2\n",  // The total includes a skipped row.
      "1000,3000\n2000,1000\n4000,4000\n3000,1000\n5000,2000\n15001,11001\n",  // The values are rounded.
  };
  for (const std::string& rows : tables) {
    EXPECT_THAT(get_error_message("pca", make_table_arguments(rows)), HasSubstr("looks like a total")) << rows;
  }
}

TEST(TotalsRowDetection, ThrowsOnTotalsInFirstRow) {
  EXPECT_THAT(get_error_message("pca", make_table_arguments("15000,2.2\n" + kPopulationRows)),
              HasSubstr("total: feature 1."));
}

TEST(TotalsRowDetection, AcceptsCoincidentalOrInexactSum) {
  EXPECT_EQ(run_algorithm("pca", make_table_arguments(kSmallCountRows + "15,2\n")).get_number("USED"), 6);
  EXPECT_EQ(run_algorithm("pca", make_table_arguments(kPopulationRows + "15321,11\n")).get_number("USED"), 6);
}

TEST(TotalsRowDetection, IgnoresSkippedRow) {
  EXPECT_EQ(run_algorithm("pca", make_table_arguments(kPopulationRows + "15000,\n")).get_number("USED"), 5);
}

}  // namespace
}  // namespace indicarta::testing
