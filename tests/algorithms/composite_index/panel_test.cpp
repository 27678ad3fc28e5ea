#include <format>

#include "tests/algorithms/apply_model/fixtures.h"
#include "tests/algorithms/composite_index/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Returns the arguments for the CSV text `rows`, whose columns are code, period and the only indicator, a.
Arguments make_panel_arguments(const std::string& rows, Arguments arguments = {}) {
  arguments.insert({{"INPUT", write_temp_file("code,period,a\n" + rows, "panel.csv")},
                    {"SPEC", write_single_indicator_specification()},
                    {"SCALING", "minmax"},
                    {"CLASSES", "2"},
                    {"UNIQUE_ID", "code"},
                    {"TIME_FIELD", "period"}});
  return arguments;
}

/// The rows are not in chronological order. The unit q is absent in 2021, and s is new in 2022.
constexpr const char* kPanelRows =
    "p,2022,50\nq,2022,30\nr,2022,0\ns,2022,40\n"
    "p,2020,10\nq,2020,20\nr,2020,30\n"
    "p,2021,25\nr,2021,15\n";

TEST(IndexPanel, ScalesAllPeriodsTogetherAndRanksWithinEach) {
  const RunResult result = run_index_with_report(make_panel_arguments(kPanelRows, {{"PROFILE_UNITS", "q"}}));
  const Layer layer = result.read_output_layer();
  EXPECT_LT(max_abs_difference(layer.get_numbers("idx"), Vector{{100, 60, 0, 80, 20, 40, 60, 50, 30}}), 1e-12);
  EXPECT_THAT(layer.get_integers("idx_rank"), ElementsAre(1, 3, 4, 2, 3, 2, 1, 1, 2));
  EXPECT_THAT(layer.get_integers("rank_high"), ElementsAre(1, 3, 4, 2, 3, 2, 1, 1, 2));
  EXPECT_EQ(layer.get_numbers("idx_pct").tail(2), (Vector{{75, 25}}));
  EXPECT_LT(max_abs_difference(layer.get_numbers("idx_change"),
                               Vector{{50, 20, -30, kMissing, kMissing, kMissing, kMissing, 30, -30}}),
            1e-12);
  EXPECT_EQ(max_abs_difference(layer.get_numbers("rank_change"),
                               Vector{{0, -1, -2, kMissing, kMissing, kMissing, kMissing, 2, -1}}),
            0);
  EXPECT_THAT(read_report_text(result), AllOf(HasSubstr("Change over time"), HasSubstr("It ranks 3 of 4")));
}

TEST(IndexPanel, BasePeriodDeterminesScalingAndClassBreaks) {
  const Layer layer = run_index(make_panel_arguments(kPanelRows, {{"BASE_PERIOD", "2021"}})).read_output_layer();
  EXPECT_LT(max_abs_difference(layer.get_numbers("idx"), Vector{{350, 150, -150, 250, -50, 50, 150, 100, 0}}), 1e-12);
  const std::vector<int> classes = layer.get_integers("idx_class");
  EXPECT_THAT(classes, ElementsAre(2, 2, 1, 2, 1, ::testing::_, 2, 2, 1));
  EXPECT_THAT(layer.get_integers("idx_rank"), ElementsAre(1, 3, 4, 2, 3, 2, 1, 1, 2));
}

TEST(IndexPanel, SummarizesEachPeriod) {
  const Layer table = run_index(make_panel_arguments(kPanelRows, {{"SUMMARY_FIELD", "code"},
                                                                  {"OUTPUT_SUMMARY", make_temp_path("summary.csv")}}))
                          .read_output_layer("OUTPUT_SUMMARY");
  EXPECT_THAT(table.get_texts("group"), ElementsAre("r", "q", "p", "p", "r", "p", "s", "q", "r"));
  EXPECT_THAT(table.get_integers("period"), ElementsAre(2020, 2020, 2020, 2021, 2021, 2022, 2022, 2022, 2022));
  EXPECT_THAT(table.get_integers("rank"), ElementsAre(1, 2, 3, 1, 2, 1, 2, 3, 4));
}

TEST(IndexPanel, OrdersPeriodsChronologically) {
  const std::vector<std::array<std::string, 3>> cases = {{"9", "10", "100"},
                                                         {"2019-Q4", "2020-Q1", "2020-Q2"},
                                                         {"Q4 2019", "Q1 2020", "Q2 2020"},
                                                         {"2020M2", "2020M10", "2021M1"},
                                                         {"2019-12-31", "2020-01-15", "2020-02-01"},
                                                         {"wave 2", "wave 9", "wave 10"},
                                                         {"2018/19", "2019/20", "2020/21"}};
  for (const auto& [first, second, third] : cases) {
    const std::string rows = std::format("p,{2},7\np,{0},1\np,{1},3\nq,{1},0\n", first, second, third);
    const Layer layer =
        run_index(make_panel_arguments(rows, {{"SCALING", "none"}, {"BASE_PERIOD", second}})).read_output_layer();
    EXPECT_EQ(max_abs_difference(layer.get_numbers("idx_change"), Vector{{4, kMissing, 2, kMissing}}), 0) << first;
  }
}

TEST(IndexPanel, ThrowsOnInvalidPeriodsOrIds) {
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {make_panel_arguments("p,before,1\np,after,2\nq,after,4\n"), "order of the periods"},
      {make_panel_arguments("p,01/02/2020,1\np,02/01/2020,2\nq,02/01/2020,4\n"), "order of the periods"},
      {make_panel_arguments("p,2020,1\nq,2020,2\np,2020,4\n"), "both have \"p\" in \"code\" and the period 2020"},
      {make_panel_arguments("p,2020,1\n,2020,2\np,2021,4\n"), "cannot identify units"},
      {make_panel_arguments(kPanelRows, {{"BASE_PERIOD", "2019"}}), "2020, 2021, 2022; got \"2019\""}};
  for (const auto& [arguments, fragment] : cases) {
    EXPECT_THAT(try_run_algorithm("compositeindex", arguments).error, HasSubstr(fragment));
  }
}

/// Returns a row of four squares, each of which occurs in 2020 and in 2021. Each period has one missing value of a.
Layer make_stacked_layer() {
  Layer layer = make_grid_layer(4, 1).select_rows({0, 1, 2, 3, 0, 1, 2, 3});
  layer.set_field("year", Vector{{2020, 2020, 2020, 2020, 2021, 2021, 2021, 2021}});
  layer.set_field("area", {"west", "west", "east", "east", "west", "west", "east", "east"});
  layer.set_field("a", Vector{{1, kMissing, 5, 9, 10, 20, kMissing, 40}});
  layer.set_field("b", Vector{{3, 1, 4, 2, 6, 5, 9, 7}});
  return layer;
}

TEST(IndexPanel, ImputesWithinEachPeriod) {
  const std::vector<std::pair<std::string, Vector>> cases = {
      {"neighbors", Vector{{3, 30}}}, {"median", Vector{{5, 20}}}, {"group_mean", Vector{{1, 40}}}};
  for (const auto& [method, expected] : cases) {
    const Arguments arguments = {{"INPUT", write_temp_layer(make_stacked_layer())},
                                 {"SPEC", write_single_indicator_specification()},
                                 {"SCALING", "none"},
                                 {"UNIQUE_ID", "id"},
                                 {"TIME_FIELD", "year"},
                                 {"MISSING", method},
                                 {"GROUP_FIELD", "area"}};
    const Vector index = run_index(arguments).read_output_layer().get_numbers("idx");
    EXPECT_EQ((Vector{{index(1), index(6)}}), expected) << method;
  }
}

TEST(IndexPanel, SavedModelReproducesOutputsOnReorderedLayer) {
  const Layer layer = make_stacked_layer();
  const std::string specification = write_temp_file(
      "name,parent,denominator,transform,scaling\na,d,b,log,\nd,all,,,percentile\nb,all,,,\nall,,,,minmax\n",
      "spec.csv");
  for (const std::string method : {"skip", "neighbors", "median", "group_mean"}) {
    for (const std::string base_period : {"", "2021"}) {
      SCOPED_TRACE(std::format("{} {}", method, base_period));
      const RunResult fitted = fit_and_save_model("compositeindex", {{"INPUT", write_temp_layer(layer)},
                                                                     {"SPEC", specification},
                                                                     {"UNIQUE_ID", "id"},
                                                                     {"TIME_FIELD", "year"},
                                                                     {"BASE_PERIOD", base_period},
                                                                     {"MISSING", method},
                                                                     {"GROUP_FIELD", "area"},
                                                                     {"SIMULATIONS", "0"}});
      const RunResult applied = apply_saved_model(fitted, layer.sort_by_field("b"));
      expect_equal_outputs(applied.read_output_layer(), fitted.read_output_layer().sort_by_field("b"));
      EXPECT_EQ(applied.get_number("NEW_UNITS"), 0);
      EXPECT_EQ(applied.get_number("LOST_UNITS"), 0);
    }
  }
}

TEST(IndexPanel, ModelOfOnePeriodEqualsBasePeriod) {
  Layer layer = make_stacked_layer();
  layer.set_field("a", Vector{{1, 4, 5, 9, 3, 2, 8, 12}});
  const RunResult fitted = fit_and_save_model(
      "compositeindex", {{"INPUT", write_temp_layer(layer.select_rows({0, 1, 2, 3}))}, {"FIELDS", "a;b"}});
  const RunResult expected = run_index({{"INPUT", write_temp_layer(layer)},
                                        {"FIELDS", "a;b"},
                                        {"UNIQUE_ID", "id"},
                                        {"TIME_FIELD", "year"},
                                        {"BASE_PERIOD", "2020"},
                                        {"SIMULATIONS", "0"}});
  expect_equal_outputs(
      apply_saved_model(fitted, layer, {{"UNIQUE_ID", "id"}, {"TIME_FIELD", "year"}}).read_output_layer(),
      expected.read_output_layer());
}

}  // namespace
}  // namespace indicarta::testing
