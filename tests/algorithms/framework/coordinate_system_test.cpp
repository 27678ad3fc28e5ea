#include <cmath>
#include <format>
#include <numbers>
#include <sstream>

#include "core/base/random.h"
#include "tests/algorithms/framework/all_algorithms.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr double kWgs84Radius = 6378137;

Point project_to_web_mercator(Point point) {
  return {kWgs84Radius * point.x * kRadiansPerDegree, kWgs84Radius * std::asinh(std::tan(point.y * kRadiansPerDegree))};
}

/// Returns `layer` with random points from 5 to 15 degrees east and 58 to 63 degrees north, converted by `project`.
Layer replace_with_points(Layer layer, const std::string& crs, Point (*project)(Point) = nullptr) {
  Random random(1);
  layer.crs = crs;
  for (std::string& wkt : layer.wkt) {
    Point point = {5 + 10 * random.next_uniform(), 58 + 5 * random.next_uniform()};
    if (project != nullptr) point = project(point);
    wkt = std::format("POINT ({} {})", point.x, point.y);
  }
  return layer;
}

/// Returns `layer` as a grid of cells of 1 degree from the longitude `west` on. Each vertex wraps at 180 degrees.
Layer replace_with_cells(Layer layer, double west) {
  layer.crs = "EPSG:4326";
  for (int i = 0; i < layer.size(); ++i) {
    const double left = west + i % AllAlgorithms::kBaselineColumnCount;
    const int bottom = i / AllAlgorithms::kBaselineColumnCount;
    layer.wkt[i] = std::format("POLYGON (({0} {2},{1} {2},{1} {3},{0} {3},{0} {2}))", std::remainder(left, 360),
                               std::remainder(left + 1, 360), bottom, bottom + 1);
  }
  return layer;
}

TEST_P(AllSpatialAlgorithms, MeasuresGroundDistancesInWebMercator) {
  Arguments arguments;
  if (has_parameter("BANDWIDTH") && has_parameter("ADAPTIVE")) {
    arguments = {{"ADAPTIVE", "false"}, {"BANDWIDTH", "300000"}, {"COMPONENTS", "2"}};
  }
  const Layer degrees = replace_with_points(make_baseline_layer(), "EPSG:4326");
  const Layer mercator = replace_with_points(degrees, "EPSG:3857", project_to_web_mercator);
  Arguments degree_arguments = arguments;
  if (has_parameter("EXTENT")) {
    // Each grid has one cell, with the same center.
    const Point center = project_to_web_mercator({10, 60});
    degree_arguments.insert({{"EXTENT", "9,11,59,61"}, {"CELL_SIZE", "2"}});
    arguments.insert(
        {{"EXTENT", std::format("{},{},{},{}", center.x - 50, center.x + 50, center.y - 50, center.y + 50)},
         {"CELL_SIZE", "100"}});
  }
  const RunResult result = run_on_layer(mercator, arguments);
  EXPECT_THAT(result.log, HasSubstr("measured on the ground"));
  expect_equal_cells(read_new_fields(result), read_new_fields(run_on_layer(degrees, degree_arguments)), 1e-6);
}

TEST_P(AllSpatialAlgorithms, SupportsRingsThatJumpAtAntimeridian) {
  const RunResult result = run_with_all_outputs(replace_with_cells(make_baseline_layer(), 174.5));
  expect_valid_output(result);
  // Shifting the layer changes the order of the units, so only algorithms without a random search give equal results.
  if (GetParam() == "spca" || GetParam() == "neighbors") {
    const RunResult expected = run_on_layer(replace_with_cells(make_baseline_layer(), 10.5));
    expect_equal_cells(read_new_fields(result), read_new_fields(expected), 1e-7);
    EXPECT_EQ(result.read_output_layer().sort_by_field("id").get_shapes().points,
              replace_with_cells(make_baseline_layer(), 174.5).get_shapes().points);
  }
}

/// Runs `neighbors` on two points that are 1,000 map units apart along x, and returns their link.
Layer read_link(const std::string& crs, Point start) {
  Layer layer = make_grid_layer(2, 1);
  layer.crs = crs;
  layer.wkt = {std::format("POINT ({} {})", start.x, start.y), std::format("POINT ({} {})", start.x + 1000, start.y)};
  const Arguments arguments = {
      {"INPUT", write_temp_layer(layer)}, {"NEAREST", "1"}, {"OUTPUT_LINKS", make_temp_path("links.gpkg")}};
  return run_algorithm("neighbors", arguments).read_output_layer("OUTPUT_LINKS");
}

TEST(CrsDistortion, LinksHaveGroundDistancesAndLayerCoordinates) {
  // In Mercator and plate carree, the scale along the 60th parallel is 2.
  const std::map<std::string, Point> starts = {{"EPSG:3857", project_to_web_mercator({10, 60})},
                                               {"EPSG:3395", {1e6, 8362699}},
                                               {"EPSG:4087", {1e6, kWgs84Radius * 60 * kRadiansPerDegree}}};
  for (const auto& [crs, start] : starts) {
    const Layer link = read_link(crs, start);
    EXPECT_NEAR(link.get_numbers("distance")(0), 500, 3) << crs;
    Point first_vertex;
    std::istringstream(link.wkt[0].substr(link.wkt[0].rfind('(') + 1)) >> first_vertex.x >> first_vertex.y;
    EXPECT_NEAR(first_vertex.x, start.x, 1e-3) << crs;
    EXPECT_NEAR(first_vertex.y, start.y, 1e-3) << crs;
  }
}

TEST(CrsDistortion, AccurateProjectionsKeepMapDistances) {
  const std::map<std::string, Point> starts = {{"EPSG:3857", {1e6, 1e5}},      {"EPSG:3035", {1.6e6, 1e6}},
                                               {"EPSG:32632", {1.3e6, 4.5e6}}, {"EPSG:27572", {6e5, 2.4e6}},
                                               {"EPSG:2263", {1e6, 2e5}},      {"EPSG:5514", {-7e5, -1e6}}};
  for (const auto& [crs, start] : starts) EXPECT_EQ(read_link(crs, start).get_numbers("distance")(0), 1000) << crs;
}

}  // namespace
}  // namespace indicarta::testing
