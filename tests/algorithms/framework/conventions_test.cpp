// Tests the conventions that all algorithms share: choices, ineffective parameters, row ids, and names in reports.
#include <format>

#include "core/base/partition.h"
#include "tests/algorithms/framework/all_algorithms.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST_P(AllAlgorithms, SelectsSameChoiceByIndexAndByName) {
  const Layer layer = make_zoned_layer(8, 5);
  const Arguments common_arguments = add_required_arguments(layer);
  for (const Parameter& parameter : algorithm_->get_parameters()) {
    if (parameter.choices.empty()) continue;
    const std::string& name = parameter.description.name;
    SCOPED_TRACE(name);
    if (!parameter.allows_multiple) {
      EXPECT_EQ(std::get<std::string>(parameter.default_value), parameter.choices.front().name);
    }
    for (const Choice& choice : parameter.choices) EXPECT_NE(choice.label, choice.name);
    // The report's table of settings shows the choice that the run used.
    Arguments arguments = common_arguments;
    arguments.insert({{name, "1"}, {"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
    if (name == "SCALING" || name == "AGGREGATION") arguments.insert({"SCALING", "minmax"});
    const std::string report = run_algorithm(GetParam(), arguments).read_output_file("OUTPUT_HTML_FILE");
    const std::string settings_row = report.substr(report.rfind(">" + name + "<"));
    EXPECT_THAT(settings_row.substr(0, settings_row.find("</tr>")), HasSubstr(">" + parameter.choices[1].name + "<"));
  }
}

TEST_P(AllAlgorithms, WarnsOfNeighborCountOnlyIfItHasNoEffect) {
  const Layer layer = make_zoned_layer(8, 5);
  EXPECT_THAT(run_on_layer(layer).log, Not(HasSubstr("no effect")));
  if (!has_parameter("NEAREST")) return;
  EXPECT_THAT(run_on_layer(layer, {{"NEAREST", "3"}}).log, HasSubstr("NEAREST has no effect"));
  Arguments arguments = {{"NEAREST", "3"}, {"NEIGHBORS", "nearest"}, {"TOLERANCE", "1"}};
  if (has_parameter("CONTIGUOUS")) arguments["CONTIGUOUS"] = "true";
  Layer incomplete_layer = layer;
  if (has_parameter("MISSING")) {
    arguments["MISSING"] = "neighbors";
    incomplete_layer.at(0, "x1") = {};
  }
  EXPECT_THAT(run_on_layer(incomplete_layer, arguments).log,
              AllOf(Not(HasSubstr("NEAREST has no effect")), HasSubstr("TOLERANCE has no effect")));
}

TEST(IneffectiveParameter, CausesWarning) {
  struct Case {
    std::string algorithm;
    std::string name;
    std::string value;
    Arguments other_arguments;
  };
  const std::vector<Case> cases = {{"pca", "SEED", "2"},
                                   {"pca", "TITLE", "Index"},
                                   {"kmeans", "ALPHA", "1.2"},
                                   {"kmeans", "MAX_GROUPS", "4", {{"CLUSTERS", "3"}}},
                                   {"sapca", "COOLING", "0.5", {{"GROUPS", "1"}}},
                                   {"sapca", "MAX_GROUPS", "3", {{"GROUPS", "1"}}},
                                   {"gwpca", "STANDARDIZE", "false", {{"MATRIX", "correlation"}, {"SIMULATIONS", "0"}}},
                                   {"compositeindex", "WEIGHT_NOISE", "0.1", {{"SIMULATIONS", "0"}}}};
  for (auto [algorithm, name, value, arguments] : cases) {
    arguments[name] = value;
    EXPECT_THAT(run_algorithm(algorithm, make_sample_arguments("guerry", arguments)).log,
                HasSubstr(name + " has no effect"));
  }
}

TEST_P(AllAlgorithms, ReportHasTitleAndNamesSkippedRowsByLabelFields) {
  Layer layer = make_zoned_layer(8, 5);
  std::vector<std::string> towns(layer.size(), "Madison");
  towns[1] = "<b>Salem";
  layer.set_field("town", towns);
  for (const Index row : {0, 1}) {
    layer.at(row, "x1") = {};
    if (!has_parameter("NODATA")) layer.wkt[row].clear();
  }
  const RunResult result = run_on_layer(
      layer,
      {{"LABEL_FIELD", "town;zone"}, {"TITLE", "Poverty <2026>"}, {"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  EXPECT_THAT(result.log, HasSubstr("Skipped: Madison, west (feature 1), <b>Salem, west."));
  const std::string report = result.read_output_file("OUTPUT_HTML_FILE");
  EXPECT_THAT(report,
              AllOf(HasSubstr("Poverty &lt;2026&gt;</h1>"), HasSubstr("&lt;b&gt;Salem, west."), Not(HasSubstr("(s)"))));
  if (!metadata_.has_raster_output) {
    EXPECT_THAT(report, HasSubstr("Skipped rows are gray."));
  }
  if (!metadata_.has_raster_output && has_parameter("NODATA")) {
    EXPECT_THAT(report, HasSubstr("No result"));
  }
}

TEST(RunReport, NamesFieldThatCostsMostRows) {
  Layer layer = make_grid_layer(10, 2);
  for (const int j : {1, 2, 3}) layer.set_field(std::format("x{}", j), make_normal_matrix(layer.size(), 1, j));
  // Omitting x1 or x2 would recover none of the four rows that lack both.
  for (const Index row : {0, 1, 2, 3}) layer.at(row, "x1") = layer.at(row, "x2") = Cell();
  for (const Index row : {4, 5}) layer.at(row, "x3") = {};
  EXPECT_THAT(run_algorithm("pca", {{"INPUT", write_temp_layer(layer)}, {"FIELDS", "x1;x2;x3"}}).log,
              HasSubstr("The field \"x3\" costs the most rows: 2 lack nothing else."));
}

TEST(RowIds, AreRowNumbersInOutputIfNoFieldHasFeatureIds) {
  Layer layer = make_grid_layer(4, 1).select_rows({3, 2, 1, 0});
  layer.wkt[2].clear();
  layer.set_field("row_id", std::vector<std::string>(4, "a field of the user"));
  const RunResult result = run_algorithm("neighbors", {{"INPUT", write_temp_layer(layer, "input.shp")},
                                                       {"PREFIX", "p_"},
                                                       {"OUTPUT_GAL", make_temp_path("w.gal")},
                                                       {"OUTPUT_LINKS", make_temp_path("links.gpkg")}});
  EXPECT_EQ(result.read_output_file("OUTPUT_GAL"), "0 4 layer row_id_2\n1 1\n2\n2 1\n1\n3 0\n\n4 0\n\n");
  EXPECT_THAT(result.read_output_layer().get_integers("row_id_2"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(result.read_output_layer("OUTPUT_LINKS").get_texts("to_id"), ElementsAre("2"));
}

TEST(RowIds, FollowLayerOrderWithUnorderedFeatureIds) {
  const auto format_feature = [](int id, int x) {
    return std::format(R"({{"type": "Feature", "id": {0}, "properties": {{"x": {1}}}, "geometry": {{"type": "Polygon",)"
                       R"( "coordinates": [[[{1}, 0], [{2}, 0], [{2}, 1], [{1}, 1], [{1}, 0]]]}}}})",
                       id, x, x + 1);
  };
  const std::string geojson = std::format(R"({{"type": "FeatureCollection", "features": [{}, {}, {}]}})",
                                          format_feature(30, 0), format_feature(10, 1), format_feature(20, 2));
  const RunResult result = run_algorithm(
      "neighbors", {{"INPUT", write_temp_file(geojson, "input.geojson")}, {"OUTPUT_GAL", make_temp_path("w.gal")}});
  EXPECT_EQ(result.read_output_file("OUTPUT_GAL"), "0 3 layer row_id\n1 1\n2\n2 2\n1 3\n3 1\n2\n");
  EXPECT_THAT(result.read_output_layer().get_integers("x"), ElementsAre(0, 1, 2));
  EXPECT_THAT(result.read_output_layer().get_integers("row_id"), ElementsAre(1, 2, 3));
}

TEST(RowIds, AreKeysOfFilteredGeoPackage) {
  const std::string input = write_temp_layer(make_grid_layer(4, 1)) + "|subset=id > 2";
  const RunResult result = run_algorithm(
      "neighbors",
      {{"INPUT", input}, {"OUTPUT", make_temp_path("output.csv")}, {"OUTPUT_GAL", make_temp_path("w.gal")}});
  EXPECT_EQ(result.read_output_file("OUTPUT_GAL"), "0 2 layer fid\n3 1\n4\n4 1\n3\n");
  EXPECT_THAT(result.read_output_layer().get_integers("fid"), ElementsAre(3, 4));
}

}  // namespace
}  // namespace indicarta::testing
