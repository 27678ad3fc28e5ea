#include <cctype>

#include "core/model/saved_model.h"
#include "tests/core/composite_index/fixtures.h"
#include "tests/core/model/fixtures.h"

namespace indicarta::testing {
namespace {

using enum ModelErrorCode;

std::optional<InputError> capture_read_error(const std::string& text) {
  return capture_input_error([&] { return read_model(text); });
}

std::string write_without_checksum(const SavedModel& model) {
  return replace_first(write_model(model), R"("checksum": "\w+",)", "");
}

/// Returns an index of the percentiles of x0 … x4, whose aggregates are d0, d1, d2 and the root. Only x3 is in d2.
SavedModel make_domain_model(IndexAggregation aggregation, Index unit_count = 12) {
  const UniformIndex index{.scaling = IndexScaling::kPercentile,
                           .aggregation = aggregation,
                           .domains = {0, 1, 0, 2, 1},
                           .imputation = IndexImputation::kMedian};
  return make_index_model(make_index_options(5, index), unit_count);
}

TEST(ModelReader, IgnoresFormattingAndKeyOrder) {
  const std::string text = write_model(make_sapca_model());
  std::string reformatted = "\xEF\xBB\xBF";  // The UTF-8 byte order mark.
  for (const char character : text) reformatted += character == '\n' ? "\r\n\t " : std::string(1, character);
  reformatted = replace_first(reformatted, R"("spatial_weight": 0.2)", R"("spatial_weight":2.0e-1)");
  reformatted = replace_first(reformatted, R"(("rule": "rook",)\s*("nearest": 7,))", "$2$1");
  EXPECT_EQ(write_model(read_model(reformatted)), text);
}

TEST(ModelReader, RejectsEmptyFile) { expect_input_error(capture_read_error(""), kCorruptFile, "empty"); }

TEST(ModelReader, RejectsEveryTruncation) {
  const std::string text = write_model(make_sapca_model());
  // The last character is a newline, which may be absent.
  for (std::size_t size = 1; size + 1 < text.size() && !HasFailure(); ++size) {
    SCOPED_TRACE(size);
    expect_input_error(capture_read_error(text.substr(0, size)), kCorruptFile, "truncated");
  }
}

TEST(ModelReader, RejectsEveryBitFlipThatChangesModel) {
  const SavedModel index_model = make_domain_model(IndexAggregation::kMean, 4);
  for (const SavedModel& model : {make_sapca_model(), index_model}) {
    const std::string text = write_model(model);
    for (std::size_t i = 0; i < text.size(); ++i) {
      // Flipping the lowest bit of a digit gives another digit, which the JSON parser cannot detect.
      const bool is_digit = std::isdigit(text[i] & 127) != 0;
      const int bit_mask = is_digit ? 1 : 1 << (i % 8);
      std::string flipped_text = text;
      flipped_text[i] = static_cast<char>(text[i] ^ bit_mask);
      if (capture_read_error(flipped_text)) continue;
      // A change in the last digit of a number can leave the same double.
      ASSERT_EQ(write_model(read_model(flipped_text)), text) << "byte " << i;
    }
  }
}

TEST(ModelReader, RejectsNewerVersion) {
  const std::string text = replace_first(write_model(make_sapca_model()), R"("version": 2)", R"("version": 3)");
  expect_input_error(capture_read_error(text), kNewerVersion, "version 3, which is newer");
}

TEST(ModelReader, ReportsNewerVersionInPreferenceToSyntaxError) {
  const std::string text = R"({"format": "indicarta-model", "version": 7, "x": )" + std::string(99, '[');
  expect_input_error(capture_read_error(text), kNewerVersion, "newer");
}

TEST(ModelReader, RejectsUnknownFormat) {
  for (const char* text : {"{}", "[1]", "null", "SQLite format 3", "a,b\n1,2\n", R"({"type": "FeatureCollection"})"}) {
    SCOPED_TRACE(text);
    expect_input_error(capture_read_error(text), kUnknownFormat, "not an Indicarta model");
  }
}

TEST(ModelReader, RejectsDeeplyNestedArrays) {
  expect_input_error(capture_read_error(std::string(1'000'000, '[')), kUnknownFormat, "not an Indicarta model");
}

TEST(ModelReader, RejectsEditWithChecksum) {
  const std::string text = replace_first(write_model(make_sapca_model()), R"("field": "a")", R"("field": "z")");
  expect_input_error(capture_read_error(text), kChecksumMismatch, "checksum");
}

TEST(ModelReader, AcceptsEditWithoutChecksum) {
  const std::string text = write_without_checksum(make_sapca_model());
  const SavedModel model = read_model(replace_first(text, R"("field": "a")", R"("field": "z")"));
  EXPECT_EQ(model.fields[0], "z");
  EXPECT_TRUE(model.is_unverified);
}

TEST(ModelReader, RejectsGeometricMeanOfZScores) {
  const std::string text = write_without_checksum(make_index_model(make_index_options(5)));
  expect_input_error(capture_read_error(replace_first(text, R"("mean",)", R"("geometric",)")), kInvalidModel,
                     "A geometric mean needs positive values, and the z-scores of x0");
}

TEST(ModelReader, RejectsTooManyClassBreaks) {
  std::string extra_breaks;
  for (int i = 0; i < 1000; ++i) extra_breaks += "-1e9, ";
  const std::string text = write_without_checksum(make_index_model(make_index_options(5)));
  expect_input_error(capture_read_error(replace_first(text, R"("class_breaks": \[)", "$&" + extra_breaks)),
                     kInvalidModel, "1009 class breaks, and the limit is 1000");
}

/// An edit that invalidates a model file, and the error that it must cause.
struct InvalidEdit {
  std::string name;
  /// The arguments of replace_first().
  std::string pattern;
  std::string replacement;
  ModelErrorCode code;
  std::string message_fragment;
};

std::string get_edit_name(const ::testing::TestParamInfo<InvalidEdit>& info) { return info.param.name; }

void expect_edit_error(const SavedModel& model, const InvalidEdit& edit) {
  const std::string text = replace_first(write_without_checksum(model), edit.pattern, edit.replacement);
  expect_input_error(capture_read_error(text), edit.code, edit.message_fragment);
}

std::vector<InvalidEdit> make_invalid_sapca_edits() {
  return {
      {"VersionZero", R"("version": 2)", R"("version": 0)", kCorruptFile, R"("version" must be a positive integer)"},
      {"UnknownAlgorithm", R"("sapca")", R"("gwpca")", kCorruptFile, R"("algorithm" must be one of)"},
      {"MissingKey", R"("centre")", R"("center")", kCorruptFile, R"("variables[0].centre" is missing)"},
      {"UnknownKey", R"("centre")", R"("extra": 1, "centre")", kCorruptFile,
       R"("variables[0].extra" is an unknown key)"},
      {"DuplicateKey", R"("centre")", R"("scale": 1, "centre")", kCorruptFile, R"("scale" occurs twice)"},
      {"ZeroScale", R"("scale": [\d.]+)", R"("scale": 0)", kCorruptFile, "must be a positive number"},
      {"StringForNumber", R"("scale": [\d.]+)", R"("scale": "1")", kCorruptFile, "must be a number"},
      {"NumberOverflow", R"("scale": [\d.]+)", R"("scale": 1e999)", kCorruptFile, "line 16 is not valid JSON"},
      {"DuplicateField", R"("field": "a")", R"("field": "b")", kInvalidModel,
       R"("b" occurs twice among the variables)"},
      {"TooManyComponents", R"("components": 1)", R"("components": 4)", kInvalidModel,
       "4 components, but only 3 variables"},
      {"TooFewLoadings", R"("components": 1)", R"("components": 3)", kInvalidModel, "loadings of 3 components"},
      {"WrongVectorLength", R"("mean": \[)", R"("mean": [0, )", kCorruptFile,
       R"("global.mean" must be an array of 3 numbers)"},
      {"NonOrthonormalLoadings", R"(("loadings": \[\s*\[\s*)[-\d.]+)", "$010.9", kInvalidModel, "not orthonormal"},
      {"NegativeEigenvalue", R"("eigenvalues": \[\s*)", R"("eigenvalues": [-)", kInvalidModel,
       "negative or out of order"},
      {"SpatialWeightOne", R"("spatial_weight": 0.2)", R"("spatial_weight": 1)", kInvalidModel, "spatial weight"},
      {"NegativeTolerance", R"("tolerance": )", R"("tolerance": -)", kInvalidModel, "neighbor tolerance"},
      {"DuplicateMember", R"("u1")", R"("u0")", kInvalidModel, R"("u0" occurs twice among the members)"},
      {"MissingMember", R"("u1",)", "", kInvalidModel, "12 units but lists 11"},
      {"WrongRegimeSize", R"(\],\s*\[\s*"u1",)", R"(, "u1"], [)", kInvalidModel, "regime 1 has 6 units but lists 7"},
      {"MembersWithoutUniqueId", R"("unique_id": "code")", R"("unique_id": null)", kInvalidModel,
       "2 lists of members"}};
}

class SapcaModelReader : public ::testing::TestWithParam<InvalidEdit> {};

TEST_P(SapcaModelReader, RejectsInvalidEdit) { expect_edit_error(make_sapca_model(), GetParam()); }

INSTANTIATE_TEST_SUITE_P(, SapcaModelReader, ::testing::ValuesIn(make_invalid_sapca_edits()), get_edit_name);

std::vector<InvalidEdit> make_invalid_preprocessing_edits() {
  return {{"KeysInVersion1", R"("version": 2)", R"("version": 1)", kCorruptFile, "is an unknown key"},
          {"UnknownTransform", R"("transform": "\w+")", R"("transform": "log")", kCorruptFile,
           "one of none, normal_scores"},
          {"UnusedTable", R"("transform": "\w+")", R"("transform": "none")", kCorruptFile, "is an unknown key"},
          {"UnusedMedian", R"("missing": "\w+")", R"("missing": "skip")", kCorruptFile, R"(median" is an unknown key)"},
          {"MissingMedian", R"("median": 0.1,)", "", kCorruptFile, R"("variables[0].median" is missing)"},
          {"ExtraKnot", R"("values": \[)", "$&-1e9,", kInvalidModel, "normal scores of a"},
          {"UnsortedKnots", R"(("values": \[)[^,]+)", "$1 1e9", kInvalidModel, "normal scores of a"},
          {"UnsortedScores", R"(("scores": \[)[^,]+)", "$1 9", kInvalidModel, "normal scores of a"},
          {"EmptyTable", R"("normal_scores": \{[^}]+)", R"("normal_scores": {"values": [], "scores": [])",
           kInvalidModel, "normal scores of a"},
          {"InfiniteKnotRange", R"("normal_scores": \{[^}]+)",
           R"("normal_scores": {"values": [-1e308, 1e308], "scores": [0, 1])", kInvalidModel, "normal scores of a"},
          {"NegativeStandardDeviation", R"("sd": )", "$&-", kInvalidModel, "standard deviation of a"},
          {"UnsortedClassBreaks", R"("class_breaks": \[)", "$&9,", kInvalidModel, "class breaks"}};
}

class PreprocessingModelReader : public ::testing::TestWithParam<InvalidEdit> {};

TEST_P(PreprocessingModelReader, RejectsInvalidEdit) { expect_edit_error(make_preprocessing_model(), GetParam()); }

INSTANTIATE_TEST_SUITE_P(, PreprocessingModelReader, ::testing::ValuesIn(make_invalid_preprocessing_edits()),
                         get_edit_name);

std::vector<InvalidEdit> make_invalid_index_edits() {
  return {
      {"KeysInVersion1", R"("version": 2)", R"("version": 1)", kCorruptFile, R"("aggregation" is missing)"},
      {"NegativeWeight", R"("weight": )", "$&-", kInvalidModel, "x0 has a negative weight"},
      {"NegativeDomainWeight", R"("name": "d0",[^}]+?"weight": )", "$&-", kInvalidModel, "d0 has a negative weight"},
      {"ZeroWeightSum", R"(("parent": 3,\s*"weight": )[\d.]+)", "$1 0", kInvalidModel, "weights within d2 sum to 0"},
      {"UnknownParent", R"("parent": 1)", R"("parent": 5)", kCorruptFile,
       R"("indicators[0].parent" must be the position)"},
      {"ParentZero", R"("parent": 1)", R"("parent": 0)", kCorruptFile, "must be a positive integer"},
      {"IndicatorWithoutParent", R"("parent": 1)", R"("parent": null)", kInvalidModel,
       "x0 does not precede its parent"},
      {"SecondRoot", R"("parent": 4)", R"("parent": null)", kInvalidModel, "d0 does not precede its parent"},
      {"OwnParent", R"("parent": 4)", R"("parent": 1)", kInvalidModel, "d0 does not precede its parent"},
      {"CycleThroughRoot", R"("parent": null)", R"("parent": 1)", kInvalidModel, "the root is not last"},
      {"AggregateWithoutChildren", R"("parent": 3)", R"("parent": 1)", kInvalidModel, "d2 has no children"},
      {"UnknownDenominator", R"("denominator": null)", R"("denominator": 6)", kInvalidModel, "denominator of x0"},
      {"DenominatorOfAggregate", R"("aggregation")", R"("denominator": 1, $&)", kCorruptFile, "is an unknown key"},
      {"ExtraGroupValue", R"("group_values": \[)", "$& 1", kInvalidModel, "x0 does not have one value for each"},
      {"MissingGroupValue", R"("imputation_groups": \[)", R"($&"north")", kInvalidModel,
       "x0 does not have one value for each"},
      {"GroupMeanWithoutField", R"("missing": "median")", R"("missing": "group_mean")", kInvalidModel,
       "no group field"},
      {"UnusedBaseValues", R"("percentile")", R"("goalposts")", kCorruptFile, R"(base_values" is an unknown key)"},
      {"ReversedGoalposts", R"("min_goalpost": null,\s*"max_goalpost": null)",
       R"("min_goalpost": 2, "max_goalpost": 1)", kInvalidModel, "min of x0 must be below its max"},
      {"LogarithmOfGoalpost", R"("min_goalpost": null([^}]+?")none)", R"("min_goalpost": 0$1log)", kInvalidModel,
       "x0 is transformed by a logarithm"},
      {"UnusedReference", R"("reference": null)", R"("reference": 1)", kInvalidModel, "x0 has a reference"},
      {"UnknownTransform", R"("transform": "none")", R"("transform": "sqrt")", kCorruptFile, "one of none, log, log1p"},
      {"NegativeFieldStandardDeviation", R"("sd": )", "$&-", kInvalidModel, "standard deviation of a is out of range"},
      {"ZeroStandardDeviation", R"(("percentile",[^}]+?"sd": )[\d.]+)", "$1 0", kInvalidModel,
       "range of x0 is not positive"},
      {"WinsorLimitAboveMinimum", R"("lower_cap": null)", R"("lower_cap": 1e9)", kInvalidModel, "out of order"},
      {"WinsorLimitBelowMaximum", R"("upper_cap": null)", R"("upper_cap": 0)", kInvalidModel, "out of order"},
      {"ExtraBaseValue", R"("base_values": \[)", R"("base_values": [0, )", kInvalidModel, "base values of x0"},
      {"EmptyBaseValues", R"(("base_values": \[)[^\]]+)", "$1", kInvalidModel, "base values of x0"},
      {"UnsortedClassBreaks", R"("class_breaks": \[)", R"("class_breaks": [1e9, )", kInvalidModel, "class breaks"},
      {"UnknownAggregation", R"("geometric")", R"("harmonic")", kCorruptFile, "one of mean, geometric, ampi"},
      {"MissingNeighbors", R"("missing": "median")", R"("missing": "neighbors")", kCorruptFile,
       R"("neighbors" is missing)"}};
}

class IndexModelReader : public ::testing::TestWithParam<InvalidEdit> {};

TEST_P(IndexModelReader, RejectsInvalidEdit) {
  expect_edit_error(make_domain_model(IndexAggregation::kGeometric), GetParam());
}

INSTANTIATE_TEST_SUITE_P(, IndexModelReader, ::testing::ValuesIn(make_invalid_index_edits()), get_edit_name);

}  // namespace
}  // namespace indicarta::testing
