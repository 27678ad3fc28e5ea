#include "tests/algorithms/composite_index/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Arguments make_custom_weight_arguments(const std::string& indicators) {
  return {{"WEIGHTING", "custom"}, {"INDICATORS", indicators}};
}

/// Returns the error for `arguments` with a table that cannot be read. An error about the parameters therefore also
/// shows that they are validated before the layer is read.
std::string get_parameter_error(Arguments arguments) {
  arguments.insert({{"INPUT", write_temp_file("a,b\n1,x\n2,y\n3,z\n", "table.csv")}, {"FIELDS", "a;b"}});
  return get_error_message("compositeindex", arguments);
}

TEST(IndexParameters, ThrowsOnGeometricMeanOfZScores) {
  EXPECT_THAT(get_parameter_error({{"AGGREGATION", "geometric"}}),
              HasSubstr("Choose SCALING=minmax or SCALING=percentile"));
}

TEST(IndexParameters, ThrowsOnAmpiWithPercentiles) {
  EXPECT_THAT(get_parameter_error({{"AGGREGATION", "ampi"}, {"SCALING", "percentile"}}),
              HasSubstr("Choose SCALING=minmax"));
}

TEST(IndexParameters, ThrowsOnMissingWeight) {
  EXPECT_THAT(get_parameter_error({{"WEIGHTING", "custom"}}), HasSubstr("a has none. Give it a row in INDICATORS"));
}

TEST(IndexParameters, ThrowsOnWeightsWithoutCustomWeighting) {
  EXPECT_THAT(get_parameter_error({{"INDICATORS", "a,,1,b,,2"}}), HasSubstr("Choose WEIGHTING=custom"));
}

TEST(IndexParameters, ThrowsOnIncompleteDomains) {
  EXPECT_THAT(get_parameter_error({{"INDICATORS", "a,d,"}}),
              AllOf(HasSubstr("b has no domain"), HasSubstr("INDICATORS")));
}

TEST(IndexParameters, ThrowsOnRowForUnknownField) {
  EXPECT_THAT(get_parameter_error({{"INDICATORS", "a,d,,c,d,"}}), HasSubstr("\"c\", which is not among FIELDS"));
}

TEST(IndexParameters, ThrowsOnDuplicateRow) {
  EXPECT_THAT(get_parameter_error({{"INDICATORS", "a,d,,A,d,"}}), HasSubstr("two rows for \"a\""));
}

TEST(IndexParameters, ThrowsOnWeightThatIsNotFiniteNumber) {
  for (const std::string weight : {"2x", "nan", "inf", "1e999", "+", "+-2", "0x10"}) {
    EXPECT_THAT(get_parameter_error(make_custom_weight_arguments("a,,1,b,," + weight)),
                HasSubstr("\"" + weight + "\", which is not a number"));
  }
}

TEST(IndexParameters, ThrowsOnNegativeWeight) {
  EXPECT_THAT(get_parameter_error(make_custom_weight_arguments("a,,1,b,,-2")), HasSubstr("list the field in INVERT"));
}

TEST(IndexParameters, ThrowsOnZeroWeightSum) {
  EXPECT_THAT(get_parameter_error(make_custom_weight_arguments("a,,0,b,,0")),
              AllOf(HasSubstr("sum to 0"), HasSubstr("INDICATORS")));
}

TEST(IndexParameters, ParsesWeightsWithPlusSignExponentOrLeadingPoint) {
  const std::string table_path = write_temp_file("a,b\n0,10\n4,30\n8,20\n", "table.csv");
  const auto compute_index = [&](const std::string& indicators) {
    Arguments arguments = make_custom_weight_arguments(indicators);
    arguments.insert({{"INPUT", table_path}, {"FIELDS", "a;b"}});
    return run_algorithm("compositeindex", arguments).read_output_layer().get_numbers("idx");
  };
  EXPECT_EQ(compute_index("a,,+15e-1,b,,.5"), compute_index("a,,3,b,,1"));
}

TEST(IndexParameters, ThrowsOnMissingCompanionParameter) {
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{{"FIELDS", ""}}, "FIELDS needs a value"},
      {{{"MISSING", "group_mean"}}, "needs GROUP_FIELD"},
      {{{"SCALING", "goalposts"}}, "Give both in SPEC"},
      {{{"TIME_FIELD", "a"}}, "TIME_FIELD needs UNIQUE_ID"},
      {{{"BASE_PERIOD", "2020"}}, "BASE_PERIOD needs TIME_FIELD"},
      {{{"OUTPUT_SUMMARY", make_temp_path("summary.csv")}}, "OUTPUT_SUMMARY needs SUMMARY_FIELD"},
      {{{"OUTPUT_SENSITIVITY", make_temp_path("sensitivity.csv")}, {"SIMULATIONS", "0"}}, "needs simulations"}};
  for (const auto& [arguments, fragment] : cases) EXPECT_THAT(get_parameter_error(arguments), HasSubstr(fragment));
}

/// Returns the bounds of the rank intervals of the Guerry layer.
RowMatrix compute_rank_intervals(Arguments arguments) {
  arguments.insert({{"SIMULATIONS", "49"}, {"SCALING", "minmax"}});
  return run_index(make_sample_arguments("guerry", arguments))
      .read_output_layer()
      .get_matrix({"rank_low", "rank_high"});
}

TEST(IndexVary, AcceptsNamesAndIndicesInAnyOrder) {
  const RowMatrix expected = compute_rank_intervals({{"VARY", "weights,indicators"}});
  for (const std::string list : {"0,4", "Indicators; weights", "4;weights;0"}) {
    EXPECT_EQ(compute_rank_intervals({{"VARY", list}}), expected) << list;
  }
  EXPECT_NE(compute_rank_intervals({{"VARY", "weights"}}), expected);
  EXPECT_THAT(get_parameter_error({{"VARY", "weights,noise"}}), HasSubstr("VARY"));
}

TEST(IndexVary, VaryScalingFalseRemovesScaling) {
  const RowMatrix expected = compute_rank_intervals({{"VARY", "weights,imputation"}});
  EXPECT_EQ(compute_rank_intervals({{"VARY_SCALING", "false"}}), expected);
  EXPECT_NE(compute_rank_intervals({}), expected);
}

TEST(IndexVary, WarnsIfNoChoiceCanChangeIndex) {
  const RunResult result = run_index(make_sample_arguments("guerry", {{"VARY", "imputation"}}));
  const Layer layer = result.read_output_layer();
  EXPECT_EQ(layer.get_numbers("rank_low"), layer.get_numbers("idx_rank"));
  EXPECT_EQ(layer.get_numbers("rank_high"), layer.get_numbers("idx_rank"));
  EXPECT_THAT(result.log, HasSubstr("None of the choices in VARY"));
}

TEST(IndexVary, SensitivityAttributesVarianceToEffectiveChoice) {
  // The layer is complete and the weights barely change, so the dropped indicator determines the rank shift.
  const Arguments arguments = {{"VARY", "weights,imputation,indicators"},
                               {"WEIGHT_NOISE", "0.001"},
                               {"OUTPUT_SENSITIVITY", make_temp_path("sensitivity.csv")}};
  const Layer table =
      run_index_with_report(make_sample_arguments("guerry", arguments)).read_output_layer("OUTPUT_SENSITIVITY");
  EXPECT_THAT(table.get_texts("factor"), ElementsAre("weights", "imputation", "indicators"));
  EXPECT_LT(max_abs_difference(table.get_matrix({"first_order", "total"}), RowMatrix{{0, 0}, {0, 0}, {1, 1}}), 0.1);
}

/// Returns the arguments for five units, whose index is the field a.
Arguments make_unit_arguments(Arguments arguments) {
  Layer layer;
  layer.set_field("code", {"001", "020", "03", "003", "x,y"});
  layer.set_field("area", {"north", "south", "north", "south", ""});
  layer.set_field("a", Vector{{11, 2, 3, 8, 9}});
  layer.set_field("people", Vector{{10, 10, 70, 30, 20}});
  arguments.insert({{"INPUT", write_temp_layer(layer)},
                    {"SPEC", write_single_indicator_specification()},
                    {"SCALING", "none"},
                    {"UNIQUE_ID", "code"},
                    {"CLASSES", "2"},
                    {"SIMULATIONS", "0"}});
  return arguments;
}

TEST(IndexSummary, AveragesUnitsWithoutPopulation) {
  const RunResult result = run_index_with_report(make_unit_arguments(
      {{"SUMMARY_FIELD", "area"}, {"CLASSES", "5"}, {"OUTPUT_SUMMARY", make_temp_path("summary.csv")}}));
  const Layer table = result.read_output_layer("OUTPUT_SUMMARY");
  EXPECT_THAT(table.get_texts("group"), ElementsAre("north", "south"));
  EXPECT_EQ(max_abs_difference(table.get_matrix({"unit_count", "population", "idx_mean", "rank", "top_share"}),
                               RowMatrix{{2, kMissing, 7, 1, 0.5}, {2, kMissing, 5, 2, 0}}),
            0);
  EXPECT_THAT(result.log, HasSubstr("1 row has no \"area\""));
}

TEST(IndexSummary, WeightsUnitsByPopulation) {
  const Layer table = run_index(make_unit_arguments({{"SUMMARY_FIELD", "area"},
                                                     {"POPULATION", "people"},
                                                     {"OUTPUT_SUMMARY", make_temp_path("summary.gpkg")}}))
                          .read_output_layer("OUTPUT_SUMMARY");
  // The higher class has the units with the values 8, 9 and 11.
  EXPECT_THAT(table.get_texts("group"), ElementsAre("south", "north"));
  EXPECT_EQ(table.get_matrix({"unit_count", "population", "idx_mean", "rank", "top_share"}),
            (RowMatrix{{2, 40, 6.5, 1, 0.75}, {2, 80, 4, 2, 0.125}}));
}

TEST(IndexProfiles, SelectsUnitsByIdOrRank) {
  const std::vector<std::pair<std::string, std::vector<int>>> ranks_by_list = {
      {"001", {1}}, {"20", {5}}, {"03; 003", {4, 3}}, {"1,#4,001", {1, 4}}, {"x,y", {2}}};
  for (const auto& [list, ranks] : ranks_by_list) {
    const std::string text = read_report_text(run_index_with_report(make_unit_arguments({{"PROFILE_UNITS", list}})));
    for (int rank = 1; rank <= 5; ++rank) {
      EXPECT_EQ(text.contains("It ranks " + std::to_string(rank) + " of 5"), std::ranges::contains(ranks, rank))
          << list << " " << rank;
    }
  }
}

TEST(IndexProfiles, ThrowsOnUnknownOrAmbiguousUnit) {
  for (const std::string item : {"7", "3", "#0", "#6", "#"}) {
    const Arguments arguments = {{"PROFILE_UNITS", "001;" + item}, {"OUTPUT_HTML_FILE", make_temp_path("report.html")}};
    EXPECT_THAT(get_error_message("compositeindex", make_unit_arguments(arguments)),
                HasSubstr("PROFILE_UNITS contains \"" + item + "\""));
  }
}

}  // namespace
}  // namespace indicarta::testing
