#include "core/base/partition.h"
#include "core/base/text.h"
#include "tests/algorithms/framework/all_algorithms.h"

namespace indicarta::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kSquarePattern = "POLYGON ((%1 %2,%3 %2,%3 %4,%1 %4,%1 %2))";
constexpr const char* kLinePattern = "LINESTRING (%1 %2,%3 %4)";

/// The position of a grid. The defaults are those of make_grid_layer().
struct GridPlacement {
  Point origin = {4e6, 2.5e6};
  double cell_size = 1000;
};

/// Returns the baseline `layer` with each geometry generated from `wkt_pattern`. (%1, %2) is the lower left corner of
/// the feature's cell, (%3, %4) is the upper right corner, and %5 is the x of its center. Longitudes wrap at 180°.
Layer replace_geometries(Layer layer, const char* wkt_pattern, const GridPlacement& grid = {}) {
  const auto format_coordinate = [](double value) { return format_significant(value, 15); };
  for (int i = 0; i < layer.size(); ++i) {
    const int row = i / AllAlgorithms::kBaselineColumnCount;
    const int column = i % AllAlgorithms::kBaselineColumnCount;
    double left = grid.origin.x + grid.cell_size * column;
    if (layer.crs == "EPSG:4326" && left >= 180) left -= 360;
    const double bottom = grid.origin.y + grid.cell_size * row;
    layer.wkt[i] =
        tr(wkt_pattern, format_coordinate(left), format_coordinate(bottom), format_coordinate(left + grid.cell_size),
           format_coordinate(bottom + grid.cell_size), format_coordinate(left + grid.cell_size / 2));
  }
  return layer;
}

/// Matches a log whose list of islands has only the feature `feature_id`.
auto has_single_island(int feature_id) {
  return ContainsRegex("no neighbou?rs \\(1\\): feature " + std::to_string(feature_id) + "\\.");
}

TEST_P(AllAlgorithms, IsIndependentOfPolygonEncoding) {
  for (const char* wkt_pattern :
       {"MULTIPOLYGON ZM (((%1 %2 1 2,%3 %2 3 4,%3 %4 5 6,%1 %4 7 8,%1 %2 1 2)))",
        "POLYGON ((%1 %2,%1 %4,%3 %4,%3 %2,%5 %2,%5 %2,%1 %2))",
        "CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (%1 %2,%5 %2,%3 %2),(%3 %2,%3 %4,%1 %4,%1 %2)))"}) {
    SCOPED_TRACE(wkt_pattern);
    const Layer layer = replace_geometries(make_baseline_layer(), wkt_pattern);
    const RunResult result = run_with_all_outputs(layer);
    expect_equal_to_baseline(result, 1e-9);
    if (!metadata_.has_raster_output) {
      EXPECT_EQ(result.read_output_layer().wkt, read_layer(write_temp_layer(layer)).wkt);
    }
  }
}

TEST_P(AllAlgorithms, UsesInvalidPolygonsIslandsAndDuplicateGeometries) {
  constexpr const char* kSelfIntersectingPattern = "POLYGON ((%1 %2,%3 %4,%3 %2,%1 %4,%1 %2))";
  constexpr const char* kZeroAreaPattern = "POLYGON ((%1 %2,%3 %2,%1 %2,%1 %2))";
  constexpr Index kIslandRow = 119;
  Layer layer = make_baseline_layer();
  layer.wkt[30] = replace_geometries(layer, kSelfIntersectingPattern).wkt[30];
  layer.wkt[50] = replace_geometries(layer, kZeroAreaPattern).wkt[50];
  layer.wkt[70] = layer.wkt[71];
  layer.wkt[kIslandRow] = replace_geometries(layer, kSquarePattern, {.origin = {4.003e6, 2.5e6}}).wkt[kIslandRow];
  const RunResult result = run_with_all_outputs(layer);
  EXPECT_EQ(result.get_number("USED"), kBaselineUnitCount);
  expect_valid_output(result, {.island_row = kIslandRow});
  if (has_parameter("NEIGHBORS") && metadata_.needs_geometry) {
    EXPECT_THAT(result.log, has_single_island(kIslandRow + 1));
  }
}

TEST_P(AllSpatialAlgorithms, SkipsRowsWithoutGeometry) {
  Layer layer = make_baseline_layer();
  layer.wkt[118] = "";
  layer.wkt[119] = "POLYGON EMPTY";
  const std::vector<int> usable_rows = make_index_range(118);
  const RunResult result = run_on_layer(layer);
  EXPECT_THAT(result.log, HasSubstr("2 with no geometry"));
  const Layer actual = read_new_fields(result);
  const Layer expected = read_new_fields(run_on_layer(layer.select_rows(usable_rows)));
  expect_equal_cells(metadata_.has_raster_output ? actual : actual.select_rows(usable_rows), expected);
}

TEST_P(AllTabularAlgorithms, AcceptsLinesAndNullGeometry) {
  Layer layer = replace_geometries(make_baseline_layer(), kLinePattern);
  layer.wkt[4] = "";
  expect_equal_to_baseline(run_with_all_outputs(layer));
}

TEST_P(AllSpatialAlgorithms, RejectsLines) {
  const Layer layer = replace_geometries(make_baseline_layer(), kLinePattern);
  EXPECT_THAT(get_error_on_layer(layer), HasSubstr("polygons or points"));
}

TEST_P(AllSpatialAlgorithms, RejectsTableWithoutGeometry) {
  Layer layer = make_baseline_layer();
  layer.wkt.clear();
  EXPECT_THAT(get_error_on_layer(layer), HasSubstr("polygons or points"));
}

TEST_P(AllSpatialAlgorithms, DefaultToleranceIgnoresSliverGaps) {
  Layer layer = make_baseline_layer();
  layer.wkt[40] =
      "POLYGON ((4004000.01 2503000.01,4004999.99 2503000.01,4004999.99 2503999.99,4004000.01 2503999.99,4004000.01 "
      "2503000.01))";
  if (has_parameter("NEIGHBORS")) {
    expect_equal_to_baseline(run_on_layer(layer), 1e-6);
    EXPECT_THAT(run_on_layer(layer, {{"TOLERANCE", "0"}}).log, has_single_island(41));
  } else {
    expect_valid_output(run_on_layer(layer));
  }
}

TEST_P(AllSpatialAlgorithms, IsIndependentOfRowOrderWithCoincidentPoints) {
  Layer layer = replace_geometries(make_baseline_layer(), "POINT (%1 %2)");
  for (int i = 1; i < 8; ++i) layer.wkt[i] = layer.wkt[0];
  std::vector<int> rows = make_index_range(kBaselineUnitCount);
  Random(5).shuffle(rows);
  const RunResult result = run_with_all_outputs(layer);
  expect_valid_output(result);
  expect_equal_cells(read_new_fields(run_on_layer(layer.select_rows(rows))), read_new_fields(result));
}

TEST_P(AllSpatialAlgorithms, WarnsOfDuplicateFeatures) {
  std::vector<int> rows = make_index_range(kBaselineUnitCount);
  rows.push_back(17);
  const RunResult result = run_on_layer(make_baseline_layer().select_rows(rows));
  EXPECT_THAT(result.log, HasSubstr("1 of the 121 features repeats the geometry of another"));
}

TEST_P(AllSpatialAlgorithms, SupportsLayerAcrossAntimeridian) {
  Layer layer = make_baseline_layer();
  layer.crs = "EPSG:4326";
  Arguments arguments;
  if (has_parameter("BANDWIDTH") && has_parameter("ADAPTIVE")) {
    arguments = {{"ADAPTIVE", "false"}, {"BANDWIDTH", "150000"}, {"COMPONENTS", "2"}};
  }
  const Layer crossing_layer = replace_geometries(layer, kSquarePattern, {.origin = {178.5, 60}, .cell_size = 0.25});
  const RunResult result = run_with_all_outputs(crossing_layer, arguments);
  expect_valid_output(result);
  EXPECT_THAT(result.log, Not(ContainsRegex("disconnected|connected components")));
  // Shifting the layer changes the order of the units, so only algorithms without a random search give equal results.
  if (GetParam() == "gwpca" || GetParam() == "spca" || GetParam() == "neighbors") {
    const Layer shifted_layer = replace_geometries(layer, kSquarePattern, {.origin = {10, 60}, .cell_size = 0.25});
    expect_equal_cells(read_new_fields(result), read_new_fields(run_on_layer(shifted_layer, arguments)), 1e-7);
  }
}

TEST_P(AllSpatialAlgorithms, SupportsCrsInFeet) {
  Layer layer = make_baseline_layer();
  layer.crs = "EPSG:2263";
  expect_equal_to_baseline(run_on_layer(layer));
}

TEST_P(AllSpatialAlgorithms, WarnsOfMissingCrs) {
  Layer layer = make_baseline_layer();
  layer.crs.clear();
  const RunResult result = run_on_layer({}, {{"INPUT", write_temp_layer(layer, "input.shp")}});
  EXPECT_THAT(result.log, HasSubstr("no CRS"));
  expect_equal_to_baseline(result, 1e-9);
}

TEST_P(AllSpatialAlgorithms, RejectsProjectedCoordinatesInGeographicCrs) {
  Layer layer = make_baseline_layer();
  layer.crs = "EPSG:4326";
  EXPECT_THAT(get_error_on_layer(layer), HasSubstr("true CRS"));
}

TEST_P(AllSpatialAlgorithms, RejectsCrsInGrads) {
  Layer layer = make_baseline_layer();
  layer.crs = "EPSG:4807";
  EXPECT_THAT(get_error_on_layer(layer), HasSubstr("than degrees"));
}

}  // namespace
}  // namespace indicarta::testing
