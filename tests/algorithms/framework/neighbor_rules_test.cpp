// Tests DISTANCE, CONNECT_ISLANDS and WEIGHTS_FILE, in every algorithm that has them and in saved models.
#include <format>
#include <set>

#include "core/base/partition.h"
#include "tests/algorithms/apply_model/fixtures.h"
#include "tests/algorithms/framework/all_algorithms.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// Runs `neighbors` on the file `input`, and also writes OUTPUT_GAL.
RunResult run_neighbors(const std::string& input, Arguments arguments) {
  arguments.insert({{"INPUT", input}, {"OUTPUT_GAL", make_temp_path("graph.gal")}});
  return run_algorithm("neighbors", arguments);
}

std::string export_rook_graph(const std::string& input, Arguments arguments = {}) {
  arguments["NEIGHBORS"] = "rook";
  return run_neighbors(input, arguments).get_text("OUTPUT_GAL");
}

/// Returns the squares of make_grid_layer() in a random order.
Layer make_shuffled_grid(int side) {
  std::vector<int> rows = make_index_range(Index{side} * side);
  Random(1).shuffle(rows);
  return make_grid_layer(side, side).select_rows(rows);
}

/// Returns the arguments of `neighbors` for a row of three squares with the given `codes`, and a weights file.
Arguments make_weights_arguments(const std::vector<std::string>& codes, const std::string& text,
                                 Arguments arguments = {}) {
  Layer layer = make_grid_layer(3, 1);
  layer.set_field("code", codes);
  arguments.insert({{"INPUT", write_temp_layer(layer)}, {"WEIGHTS_FILE", write_temp_file(text, "weights.txt")}});
  return arguments;
}

std::vector<int> read_degrees(const RunResult& result) { return result.read_output_layer().get_integers("n_neighbor"); }

TEST_P(AllAlgorithms, DeclaresEachParameterOnce) {
  std::set<std::string> names;
  for (const Parameter& parameter : algorithm_->get_parameters()) {
    EXPECT_TRUE(names.insert(parameter.description.name).second) << parameter.description.name;
  }
}

TEST_P(AllAlgorithms, RookEqualsDistanceAndWeightsFileOnGrid) {
  if (!has_parameter("NEIGHBORS")) return;
  Layer layer = make_zoned_layer(8, 5);
  const std::string weights_file = export_rook_graph(write_temp_layer(layer), {{"UNIQUE_ID", "id"}});
  layer = layer.sort_by_field("x2");
  // This row is imputed or skipped.
  if (has_parameter("NODATA")) layer.at(7, "x1") = {};
  const auto run_with_rule = [&](Arguments arguments) {
    if (has_parameter("CONTIGUOUS")) arguments["CONTIGUOUS"] = "true";
    if (has_parameter("MISSING")) arguments["MISSING"] = "neighbors";
    const RunResult result = run_on_layer(layer, arguments);
    EXPECT_THAT(result.log, Not(HasSubstr("no effect")));
    return read_new_fields(result);
  };
  const Layer expected = run_with_rule({{"NEIGHBORS", "rook"}});
  expect_equal_cells(run_with_rule({{"NEIGHBORS", "distance"}}), expected);
  expect_equal_cells(run_with_rule({{"WEIGHTS_FILE", weights_file}, {"UNIQUE_ID", "id"}}), expected);
}

TEST(NeighborDistance, IsInUnitOfCrsAndOnTheGround) {
  struct Case {
    std::string crs;
    Point start;
    double step;
    double expected_distance;
  };
  // The scale of Mercator is 2 at 60 degrees north. EPSG:2263 is in feet.
  for (const auto& [crs, start, step, expected_distance] :
       {Case{"EPSG:2263", {1e6, 2e5}, 1000, 1000}, Case{"EPSG:4326", {179.5, 60}, 0.25, 13899},
        Case{"EPSG:3857", {1e6, 8399738}, 1000, 500}}) {
    SCOPED_TRACE(crs);
    Layer layer = make_grid_layer(3, 1);
    layer.crs = crs;
    for (const int i : {0, 1, 2}) layer.wkt[i] = std::format("POINT ({} {})", start.x + i * step, start.y);
    const std::string input = write_temp_layer(layer);
    const RunResult automatic = run_neighbors(input, {{"NEIGHBORS", "3"}});
    const double distance = automatic.get_number("DISTANCE");
    EXPECT_NEAR(distance, expected_distance, 1);
    EXPECT_THAT(read_degrees(automatic), ElementsAre(1, 2, 1));
    const auto count_pairs = [&](double value) {
      return run_neighbors(input, {{"NEIGHBORS", "distance"}, {"DISTANCE", std::format("{}", value)}})
          .get_number("PAIRS");
    };
    EXPECT_EQ(count_pairs(distance), 2);
    EXPECT_EQ(count_pairs(distance * 0.999), 0);
  }
}

TEST(NeighborDistance, WarnsOfRemoteFeatureThatSetsIt) {
  Layer layer = make_grid_layer(10, 10);
  layer.wkt[41] = "POLYGON ((0 -9e4, 10 -9e4, 0 -89990, 0 -9e4))";
  const RunResult result = run_neighbors(write_temp_layer(layer), {{"NEIGHBORS", "distance"}});
  EXPECT_THAT(result.log, AllOf(HasSubstr("from feature 42 to its nearest"), HasSubstr("CONNECT_ISLANDS=true")));
}

TEST(NeighborDistance, WideBandDoesNotWeakenLagFilterOfStationarityTest) {
  const auto compute_z = [](Arguments arguments) {
    arguments["GROUPS"] = "1";
    return run_algorithm("sapca", make_sample_arguments("georgia", arguments)).get_number("LOADINGS_Z");
  };
  EXPECT_EQ(compute_z({{"NEIGHBORS", "distance"}, {"DISTANCE", "1e7"}}),
            compute_z({{"NEIGHBORS", "nearest"}, {"NEAREST", "6"}}));
}

TEST(ConnectIslands, AddsAndNamesSpanningLinks) {
  const std::string input = write_temp_layer(make_grid_layer(9, 1).select_rows({0, 1, 3, 4, 8}));
  const RunResult result = run_neighbors(input, {{"CONNECT_ISLANDS", "true"}});
  EXPECT_THAT(read_degrees(result), ElementsAre(1, 2, 2, 2, 1));
  EXPECT_EQ(result.get_number("PARTS"), 1);
  EXPECT_THAT(result.log, HasSubstr("feature 4 – feature 5 at 4000 meters, feature 2 – feature 3 at 2000 meters."));
}

TEST(WeightsFile, RoundTripsWithAndWithoutUniqueId) {
  Layer layer = make_shuffled_grid(5);
  layer.wkt[3].clear();
  for (const std::string file_name : {"input.gpkg", "input.shp"}) {
    const std::string input = write_temp_layer(layer, file_name);
    for (Arguments arguments : {Arguments(), Arguments{{"UNIQUE_ID", "id"}}}) {
      Arguments export_arguments = arguments;
      export_arguments["NEIGHBORS"] = "nearest";
      const RunResult exported = run_neighbors(input, export_arguments);
      arguments["WEIGHTS_FILE"] = exported.get_text("OUTPUT_GAL");
      EXPECT_EQ(run_neighbors(input, arguments).read_output_file("OUTPUT_GAL"),
                exported.read_output_file("OUTPUT_GAL"));
    }
  }
}

TEST(WeightsFile, StopsIfRowNumbersOrFeatureIdsAreStale) {
  for (const std::string file_name : {"input.gpkg", "input.shp"}) {
    const std::string weights_file = export_rook_graph(write_temp_layer(make_grid_layer(9, 9), file_name));
    Arguments arguments = {{"INPUT", write_temp_layer(make_shuffled_grid(9), file_name)},
                           {"WEIGHTS_FILE", weights_file}};
    EXPECT_THAT(get_error_message("neighbors", arguments), HasSubstr("far apart")) << file_name;
  }
}

TEST(WeightsFile, StopsIfRowNumbersAreMatchedWithPermutedIds) {
  const std::string input = write_temp_layer(make_shuffled_grid(9), "input.shp");
  std::string text = read_file(export_rook_graph(input));
  text.replace(0, text.find('\n'), "81");
  const Arguments arguments = {
      {"INPUT", input}, {"WEIGHTS_FILE", write_temp_file(text, "old_style.gal")}, {"UNIQUE_ID", "id"}};
  EXPECT_THAT(get_error_message("neighbors", arguments), HasSubstr("leave UNIQUE_ID unset"));
}

TEST(WeightsFile, NamesIdsThatDoNotMatch) {
  struct Case {
    std::vector<std::string> codes;
    std::string text;
    std::string message;
  };
  const std::vector<Case> cases = {
      {{"1", "2", "3"},
       "3\n0 1\n1\n1 1\n0\n2 0\n",
       R"(INPUT lacks 1 id of the file: "0". The file lacks 1 id of INPUT: "3")"},
      {{"a", "b", "c"}, "2\na b 1\nb a 1\n", R"(The file lacks 1 id of INPUT: "c")"},
      {{"a", "b", "c"}, "4\na b 1\nc d 1\n", R"(INPUT lacks 1 id of the file: "d")"},
      {{"3", "2", "1"}, "0 3 layer id\n1 2 1\n2 3 1\n", R"(names the field "id", but its ids are matched with "code")"},
      {{"a", "b", "c"}, "3\na 1\nb\nb 2\na\n", "line 5"}};
  for (const auto& [codes, text, message] : cases) {
    EXPECT_THAT(get_error_message("neighbors", make_weights_arguments(codes, text, {{"UNIQUE_ID", "code"}})),
                HasSubstr(message));
  }
}

TEST(WeightsFile, SelectsIdsWithoutUniqueId) {
  const std::vector<std::string> codes = {"003", "002", "001"};
  const auto run_with_file = [&](const std::string& text) {
    return run_algorithm("neighbors", make_weights_arguments(codes, text));
  };
  const RunResult by_header = run_with_file("0 3 layer CODE\n1 2 0.5\n2 1 0.5\n");
  EXPECT_THAT(read_degrees(by_header), ElementsAre(0, 1, 1));
  EXPECT_THAT(by_header.log, AllOf(HasSubstr("weights in WEIGHTS_FILE are ignored"), HasSubstr("is an island")));
  EXPECT_THAT(read_degrees(run_with_file("3\n0 1\n1\n1 1\n0\n2 0\n")), ElementsAre(1, 1, 0));
  EXPECT_THAT(read_degrees(run_with_file("3\n1 1\n2\n2 1\n1\n3 0\n")), ElementsAre(1, 1, 0));
  EXPECT_THAT(get_error_message("neighbors", make_weights_arguments(codes, "0 3 layer POLY_ID\n1 3 1\n")),
              HasSubstr("\"POLY_ID\", which INPUT lacks"));
  EXPECT_THAT(get_error_message("neighbors", make_weights_arguments(codes, "2\n1 2 1\n")),
              HasSubstr("it has 2 units, and INPUT has 3 rows"));
}

TEST(WeightsFile, FollowsHeaderIfUniqueIdDoesNotMatch) {
  for (const std::string field : {"fid", "row_id"}) {
    const RunResult result = run_algorithm(
        "neighbors",
        make_weights_arguments({"a", "b", "c"}, std::format("0 3 layer {}\n3 2 1\n", field), {{"UNIQUE_ID", "code"}}));
    EXPECT_THAT(read_degrees(result), ElementsAre(0, 0, 1));
    EXPECT_THAT(result.log, HasSubstr("read as its header declares"));
  }
}

TEST(WeightsFile, GivesSubgraphOfFilteredLayer) {
  const std::string input = write_temp_layer(make_grid_layer(4, 1));
  const RunResult result = run_neighbors(input + "|subset=id > 1", {{"WEIGHTS_FILE", export_rook_graph(input)}});
  EXPECT_THAT(read_degrees(result), ElementsAre(1, 2, 1));
  EXPECT_THAT(result.log, HasSubstr("INPUT lacks 1 id of the file: \"1\"."));
}

TEST(WeightsFile, IsNotOverwrittenByOutput) {
  const std::string input = write_temp_layer(make_grid_layer(2, 1));
  const std::string weights_file = export_rook_graph(input);
  EXPECT_FALSE(
      try_run_algorithm("neighbors", {{"INPUT", input}, {"WEIGHTS_FILE", weights_file}, {"OUTPUT_GAL", weights_file}})
          .succeeded);
}

/// Returns a row of five squares, in which x1 of the second is missing. The last is 2,000 from the fourth.
Layer make_imputation_layer() {
  Layer layer = make_grid_layer(6, 1).select_rows({0, 1, 2, 3, 5});
  layer.set_field("x1", Vector{{1, kMissing, 3, 8, 20}});
  layer.set_field("x2", Vector{{5, 1, 4, 2, 9}});
  return layer;
}

RunResult fit_imputing_model(const std::string& id, const Layer& layer, Arguments arguments) {
  arguments.insert({{"INPUT", write_temp_layer(layer)}, {"FIELDS", "x1;x2"}, {"MISSING", "neighbors"}});
  return fit_and_save_model(id, arguments);
}

TEST(SavedNeighbors, KeepFittedDistanceInAnyUnit) {
  const Layer layer = make_imputation_layer();
  const RunResult fitted = fit_imputing_model("pca", layer, {{"NEIGHBORS", "distance"}});
  // Without the last square, the automatic distance would be 1,000 meters.
  Layer layer_in_feet = layer.select_rows({0, 1, 2, 3});
  layer_in_feet.crs = "EPSG:2263";
  for (const int i : {0, 1, 2, 3}) layer_in_feet.wkt[i] = std::format("POINT ({} 2e5)", 1e6 + 3280 * i);
  EXPECT_EQ(apply_saved_model(fitted, layer_in_feet).read_output_layer().get_numbers("score1"),
            fitted.read_output_layer().get_numbers("score1").head(4));
}

TEST(SavedNeighbors, ConnectIslandsAgain) {
  Layer layer = make_imputation_layer();
  layer.at(4, "x1") = {};
  const RunResult fitted = fit_imputing_model("compositeindex", layer, {{"CONNECT_ISLANDS", "true"}});
  EXPECT_THAT(fitted.log, HasSubstr("From neighbors: x1 (2)"));
  EXPECT_EQ(apply_saved_model(fitted, layer).read_output_layer().get_numbers("idx"),
            fitted.read_output_layer().get_numbers("idx"));
}

TEST(SavedNeighbors, RequireWeightsFileAndApplyItInEachPeriod) {
  Layer layer = make_imputation_layer().select_rows({0, 1, 2, 3, 4, 0, 1, 2, 4});
  layer.set_field("year", Vector{{1, 1, 1, 1, 1, 2, 2, 2, 2}});
  layer.at(8, "x1") = 12.0;
  const std::string weights_file = write_temp_file("5\n2 6 1\n6 2 1\n", "weights.gwt");
  const RunResult fitted = fit_imputing_model(
      "compositeindex", layer, {{"WEIGHTS_FILE", weights_file}, {"UNIQUE_ID", "id"}, {"TIME_FIELD", "year"}});
  const Layer output = fitted.read_output_layer();
  EXPECT_EQ(output.at(1, "c_x1"), output.at(4, "c_x1"));
  EXPECT_EQ(output.at(6, "c_x1"), output.at(8, "c_x1"));
  EXPECT_THAT(get_apply_error(fitted, layer), HasSubstr("Set WEIGHTS_FILE"));
  EXPECT_EQ(apply_saved_model(fitted, layer, {{"WEIGHTS_FILE", weights_file}}).read_output_layer().get_numbers("idx"),
            output.get_numbers("idx"));
}

}  // namespace
}  // namespace indicarta::testing
