// Tests how parameter values are converted and validated, through one algorithm.
#include "tests/support/small_layer.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;

std::string get_pca_error(const Arguments& arguments) {
  return get_error_message("pca", make_small_layer_arguments(arguments));
}

RunResult run_pca(const Arguments& arguments) { return run_algorithm("pca", make_small_layer_arguments(arguments)); }

TEST(ParameterReader, ThrowsOnInvalidInteger) {
  for (const std::string value : {"two", "1.5", "nan", "0"}) {
    EXPECT_THAT(
        get_pca_error({{"COMPONENTS", value}}),
        ::testing::AllOf(HasSubstr("COMPONENTS must be an integer from 1"), HasSubstr("got \"" + value + "\"")));
  }
}

TEST(ParameterReader, ThrowsOnInvalidBoolean) {
  EXPECT_THAT(get_pca_error({{"STANDARDIZE", "nein"}}), HasSubstr("STANDARDIZE must be true or false; got \"nein\"."));
}

TEST(ParameterReader, ReadsNoAsFalse) {
  EXPECT_EQ(run_pca({{"STANDARDIZE", "no"}}).get_number("EXPLAINED"),
            run_pca({{"STANDARDIZE", "false"}}).get_number("EXPLAINED"));
}

TEST(ParameterReader, ThrowsOnUnknownEnumChoice) {
  EXPECT_THAT(get_pca_error({{"DECIMAL", "dot"}}), HasSubstr("one of auto (0), point (1), comma (2)"));
}

TEST(ParameterReader, ThrowsOnEnumIndexOutOfRange) {
  for (const std::string index : {"3", "-1", "0.5"}) {
    EXPECT_THAT(get_pca_error({{"DECIMAL", index}}), HasSubstr("got \"" + index + "\""));
  }
}

TEST(ParameterReader, ThrowsOnCommaSeparatedFields) {
  EXPECT_THAT(get_pca_error({{"FIELDS", "a,b"}}), HasSubstr("semicolons"));
}

TEST(ParameterReader, ThrowsOnDuplicateField) { EXPECT_THAT(get_pca_error({{"FIELDS", "a;b;A"}}), HasSubstr("twice")); }

TEST(ParameterReader, IgnoresSpacesAndEmptyItemsInFieldList) {
  EXPECT_EQ(run_pca({{"FIELDS", "a; b;"}}).get_number("EXPLAINED"), run_pca({}).get_number("EXPLAINED"));
}

TEST(ProcessingAlgorithm, ReportsErrorOfAlgorithmParameterValidation) {
  EXPECT_THAT(get_pca_error({{"INVERT", "id"}}), HasSubstr("not among FIELDS"));
}

TEST(ProcessingAlgorithm, GivesLabelOfEachParameterInMessage) {
  EXPECT_THAT(get_pca_error({{"INVERT", "id"}}),
              HasSubstr(R"((FIELDS is "Indicators"; INVERT is "Indicators where high means less".))"));
  EXPECT_THAT(run_pca({{"NEAREST", "3"}}).log,
              HasSubstr(R"(NEAREST is the advanced parameter "Number of nearest neighbors")"));
}

TEST(ProcessingAlgorithm, WarnsOfUnknownParameter) {
  EXPECT_THAT(run_pca({{"COMPONENT", "1"}}).log, HasSubstr("no parameter COMPONENT,"));
}

}  // namespace
}  // namespace indicarta::testing
