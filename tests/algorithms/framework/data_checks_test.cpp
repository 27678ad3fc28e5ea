// Tests the checks of docs/checks.md through the algorithms.
#include <format>

#include "core/base/partition.h"
#include "tests/algorithms/framework/all_algorithms.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// Returns a copy of `layer` for each of `levels`, which the field `field` holds. The last copy lacks `omitted_count`
/// rows.
Layer stack_layer(const Layer& layer, const std::string& field, const std::vector<std::string>& levels,
                  Index omitted_count = 0) {
  std::vector<int> rows;
  std::vector<std::string> cells;
  for (Index i = 0; i < std::ssize(levels) * layer.size() - omitted_count; ++i) {
    rows.push_back(static_cast<int>(i % layer.size()));
    cells.push_back(levels[i / layer.size()]);
  }
  Layer stacked = layer.select_rows(rows);
  stacked.set_field(field, cells);
  stacked.set_field("id", Vector::LinSpaced(stacked.size(), 1, stacked.size()));
  stacked.set_field("x1", make_normal_matrix(stacked.size(), 1, /*seed=*/4));
  return stacked;
}

/// Returns the indices of `row_count` rows, followed by the index 0.
std::vector<int> repeat_first_row(Index row_count) {
  std::vector<int> rows = make_index_range(row_count);
  rows.push_back(0);
  return rows;
}

RunResult try_run_pca(const Layer& layer, Arguments arguments, const std::string& file_name = "input.gpkg") {
  arguments["INPUT"] = write_temp_layer(layer, file_name);
  return try_run_algorithm("pca", std::move(arguments));
}

TEST_P(AllNumericAlgorithms, ListsAllSentinelsAtOnce) {
  Layer layer = make_baseline_layer();
  for (Index i = 0; i < 9; ++i) layer.at(i, "x1") = i < 4 ? -99997.0 : -1.0;
  for (Index i = 20; i < 23; ++i) layer.at(i, "x2") = 98.0;
  const std::string nodata = has_parameter("FIELD") ? "-99997;-1" : "-99997;-1;98";
  EXPECT_THAT(get_error_on_layer(layer), AllOf(HasSubstr("\"x1\" contains -99997 in 4 rows, -1 in 5 rows"),
                                               HasSubstr("NODATA=\"" + nodata + "\"")));
}

TEST(SentinelDetection, WarnsIfNodataMasksOrdinaryValues) {
  Layer layer = make_grid_layer(10, 10);
  layer.set_field("percent", Vector::LinSpaced(100, 0, 99));
  layer.set_field("rating", make_normal_matrix(100, 1, /*seed=*/1).array().round().min(2).max(-2) + 3);
  for (Index i = 0; i < 5; ++i) layer.at(i, "rating") = 99.0;
  const RunResult result = try_run_pca(layer, {{"FIELDS", "percent;rating"}, {"NODATA", "99"}});
  EXPECT_THAT(result.log, AllOf(HasSubstr("99 missing in 1 row of \"percent\""), Not(HasSubstr("of \"rating\""))));
}

TEST_P(AllAlgorithms, StopsOnStackedYearsIfSpatial) {
  const Layer layer = stack_layer(make_baseline_layer(), "year", {"2020", "2021", "2022"}, /*omitted_count=*/70);
  training_layer_ = layer;
  const RunResult result = try_run_algorithm(GetParam(), add_required_arguments(layer));
  EXPECT_EQ(result.succeeded, !metadata_.needs_geometry || GetParam() == "neighbors") << result.error;
  const std::string& text = result.succeeded ? result.log : result.error;
  EXPECT_EQ(text.contains("|subset=\"year\" = '2021'"), metadata_.needs_geometry) << text;
}

TEST(CoincidentUnits, AdvisedFilterSelectsOneCopy) {
  Layer layer = stack_layer(make_grid_layer(6, 6), "year", {"2020", "2021"});
  layer.set_field("year", layer.get_numbers("year"));
  for (const char* file_name : {"input.gpkg", "input.shp"}) {
    const std::string path = write_temp_layer(layer, file_name);
    const std::string message = get_error_message("hotspots", {{"INPUT", path}, {"FIELD", "x1"}});
    const std::size_t begin = message.find("|subset=");
    const std::string suffix = message.substr(begin, message.find(" to the path") - begin);
    EXPECT_EQ(run_algorithm("hotspots", {{"INPUT", path + suffix}, {"FIELD", "x1"}}).get_number("USED"), 36);
  }
}

TEST(CoincidentUnits, DistinguishesPanelOfPointsFromFlats) {
  const auto run_on_points = [](const std::string& field, const std::vector<std::string>& levels, double max_shift) {
    Layer layer = stack_layer(make_grid_layer(6, 6), field, levels);
    Random random(1);
    for (int i = 0; i < layer.size(); ++i) {
      layer.wkt[i] = std::format("POINT ({} {})", i % 6 * 1000 + max_shift * random.next_uniform(), i % 36 / 6 * 1000);
    }
    return try_run_algorithm("hotspots", {{"INPUT", write_temp_layer(layer)}, {"FIELD", "x1"}});
  };
  EXPECT_THAT(run_on_points("jaar", {"2020", "2021"}, 5).error, HasSubstr("\"jaar\" = '2021'"));
  EXPECT_THAT(run_on_points("sex", {"men's", "women's"}, 0).error, HasSubstr("\"sex\" = 'women''s'"));
  EXPECT_TRUE(run_on_points("flat", {"1", "2", "3"}, 0).succeeded);
}

TEST_P(AllAlgorithms, ReportsCoveringPolygon) {
  Layer layer = make_baseline_layer().select_rows(repeat_first_row(kBaselineUnitCount));
  layer.wkt.back() = "POLYGON ((4000000 2500000,4004000 2500000,4004000 2503000,4000000 2503000,4000000 2500000))";
  const std::string text = GetParam() == "neighbors" ? run_on_layer(layer).log : get_error_on_layer(layer);
  EXPECT_THAT(text, AllOf(HasSubstr("1 polygon covers other features"), HasSubstr("feature 121")));
}

TEST_P(AllNumericAlgorithms, StopsOnTotalUnlessNotStrict) {
  Layer layer = make_baseline_layer();
  for (const std::string& field : variable_names_) layer.at(119, field) = layer.get_numbers(field).head(119).sum();
  EXPECT_THAT(get_error_on_layer(layer), HasSubstr("looks like a total: feature 120."));
  EXPECT_THAT(run_on_layer(layer, {{"STRICT", "false"}}).log, HasSubstr("looks like a total: feature 120."));
}

TEST(AggregateRows, NamesTotalAndSubtotals) {
  const Layer layer = read_sample("subtotals.csv");
  std::vector<int> rows = make_index_range(layer.size());
  for (const char* fields : {"T001;T002;T003", "T002;T003"}) {
    const std::string message = try_run_pca(layer.select_rows(rows), {{"FIELDS", fields}}, "table.csv").error;
    EXPECT_THAT(message, HasSubstr("5 rows look like totals or subtotals"));
    for (const char* name : {"Test city (", "Town 1 (", "Town 2 (", "Town 3 (", "Town 4 ("}) {
      EXPECT_THAT(message, HasSubstr(name));
    }
    Random(1).shuffle(rows);
  }
}

TEST(AggregateRows, FindsAggregateAmongRates) {
  Layer layer = make_grid_layer(10, 5);
  layer.wkt.clear();
  const RowMatrix values = make_normal_matrix(50, 4, /*seed=*/3);
  for (int j = 0; j < 3; ++j) layer.set_field(std::format("x{}", j), values.col(j));
  Layer with_means = layer;
  for (int j = 0; j < 3; ++j) with_means.at(49, std::format("x{}", j)) = values.col(j).head(49).mean();
  EXPECT_THAT(try_run_pca(with_means, {{"FIELDS", "x0;x1;x2"}}).error, HasSubstr("row of means: feature 50."));
  Vector populations = (1e5 * values.col(3).array().exp()).round();
  populations(11) = populations.sum() - populations(11);
  layer.set_field("population", populations);
  EXPECT_THAT(try_run_pca(layer, {{"FIELDS", "x0;x1;x2"}}).error, HasSubstr("feature 12. In \"population\""));
}

TEST_P(AllMultivariateAlgorithms, NamesDominantRow) {
  Layer layer = make_baseline_layer();
  for (const std::string& field : variable_names_) layer.at(57, field) = 500.0;
  const std::string log = run_on_layer(layer).log;
  if (has_parameter("TRANSFORM")) {
    EXPECT_THAT(log, AllOf(HasSubstr("feature 58 has"), HasSubstr("% without")));
  } else {
    EXPECT_THAT(log, HasSubstr("extreme values"));
  }
}

TEST_P(AllNumericAlgorithms, NamesRowThatDominatesOneField) {
  if (has_parameter("MODEL")) GTEST_SKIP() << "a saved model estimates nothing from the row";
  Layer layer = make_baseline_layer();
  layer.at(57, "x1") = 523.4;
  EXPECT_THAT(run_on_layer(layer).log, HasSubstr("Single rows dominate, so check their values: feature 58 has"));
}

TEST(AggregateRows, AcceptsHomicideRatesInOrderOfPopulation) {
  SKIP_WITHOUT("us_counties.gpkg");
  const Layer layer = read_sample("us_counties.gpkg").sort_by_field("PO90");
  EXPECT_EQ(try_run_pca(layer, {{"FIELDS", "HR90;UE90"}}).error, "");
}

class RealTables : public ::testing::TestWithParam<const char*> {};

TEST_P(RealTables, PassWithEveryNumericField) {
  SKIP_WITHOUT(GetParam());
  const Layer layer = read_sample(GetParam());
  std::vector<std::string> fields = layer.fields;
  std::erase_if(fields, [&](const std::string& field) {
    const auto is_number = [](const std::string& text) {
      return text.find_first_not_of("0123456789.-+e") == text.npos;
    };
    const std::vector<std::string> texts = layer.get_texts(field);
    return !std::ranges::all_of(texts, is_number) || std::ranges::count(texts, texts.front()) == layer.size();
  });
  const Arguments arguments = {{"INPUT", find_sample_path(GetParam())},
                               {"FIELDS", join_field_names(fields)},
                               {"MISSING", layer.wkt.empty() ? "median" : "neighbors"},
                               {"COMPONENTS", "1"}};
  EXPECT_EQ(try_run_algorithm("pca", arguments).error, "");
}

INSTANTIATE_TEST_SUITE_P(Samples, RealTables,
                         ::testing::Values("guerry.gpkg", "georgia.gpkg", "dublin.gpkg", "rome.gpkg", "italy.gpkg",
                                           "us_counties.gpkg", "us_counties_panel.csv", "../published/hdi_2022.csv",
                                           "../published/svi_2020_pennsylvania.csv", "../published/asem_data.csv",
                                           "../published/imd_2019.csv"));

}  // namespace
}  // namespace indicarta::testing
