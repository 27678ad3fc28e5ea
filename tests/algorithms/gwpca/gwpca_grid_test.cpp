#include <format>

#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Returns the arguments that reproduce georgia_gwpca_grid_correlation.csv. Those in `overrides` take precedence.
Arguments make_reference_grid_arguments(Arguments overrides = {}) {
  overrides.insert({{"KERNEL", "gaussian"},
                    {"ADAPTIVE", "false"},
                    {"BANDWIDTH", "80000"},
                    {"MATRIX", "correlation"},
                    {"EXTENT", "600000,1100000,3350000,3900000"},
                    {"CELL_SIZE", "50000"}});
  return make_sample_arguments("georgia", overrides);
}

Raster compute_raster(const Arguments& arguments) {
  return read_raster(run_algorithm("gwpcagrid", arguments).get_text("OUTPUT"));
}

TEST(GwpcaGridAlgorithm, MatchesReferenceGrid) {
  const Raster raster = compute_raster(make_reference_grid_arguments({{"COMPONENTS", "6"}, {"MIN_EFFECTIVE", "0"}}));
  const Layer reference = read_sample("georgia_gwpca_grid_correlation.csv");
  EXPECT_THAT(raster.transform, ElementsAre(600000, 50000, 0, 3900000, 0, -50000));
  EXPECT_EQ(raster.cells.crs, read_sample("georgia.gpkg").crs);
  EXPECT_THAT(raster.cells.fields,
              ElementsAre("eigen1", "eigen2", "eigen3", "eigen4", "eigen5", "eigen6", "share", "winner1", "n_eff",
                          "l1_PctRural", "l1_PctBach", "l1_PctEld", "l1_PctFB", "l1_PctPov", "l1_PctBlack"));
  EXPECT_LE(max_abs_difference(raster.cells.get_matrix({"eigen1", "eigen6", "n_eff", "l1_PctFB"}).cwiseAbs(),
                               reference.get_matrix({"eig1", "eig6", "n_eff", "load1_PctFB"}).cwiseAbs()),
            1e-8);
  EXPECT_EQ(raster.cells.get_numbers("winner1")[0], 2) << "PctBach is the second field";
}

TEST(GwpcaGridAlgorithm, WritesNoDataInAllBandsBelowMinEffective) {
  const Layer cells = compute_raster(make_reference_grid_arguments({{"MIN_EFFECTIVE", "20"}})).cells;
  const Vector effective_counts = read_sample("georgia_gwpca_grid_correlation.csv").get_numbers("n_eff");
  ASSERT_TRUE((effective_counts.array() < 20).any());
  for (const std::string& band : cells.fields) {
    EXPECT_TRUE((cells.get_numbers(band).array().isNaN() == (effective_counts.array() < 20)).all()) << band;
  }
}

TEST(GwpcaGridAlgorithm, GivesSameResultForPolygonsAndTheirCentroids) {
  Layer points = read_sample("georgia.gpkg");
  const RowMatrix centroids = read_sample("georgia_centroids.csv").get_matrix({"x", "y"});
  for (Index i = 0; i < points.size(); ++i) {
    points.wkt[i] = std::format("POINT ({:f} {:f})", centroids(i, 0), centroids(i, 1));
  }
  const Raster from_points = compute_raster(make_reference_grid_arguments({{"INPUT", write_temp_layer(points)}}));
  const Raster from_polygons = compute_raster(make_reference_grid_arguments());
  EXPECT_LE(max_abs_difference(from_points.cells.get_numbers("eigen1"), from_polygons.cells.get_numbers("eigen1")),
            1e-8);
}

TEST(GwpcaGridAlgorithm, ReturnsAutomaticValuesThatReproduceRun) {
  const RunResult result = run_algorithm("gwpcagrid", make_sample_arguments("georgia", {{"COMPONENTS", "3"}}));
  EXPECT_EQ(result.get_number("BANDWIDTH"), 44);
  EXPECT_EQ(result.get_number("CELL_SIZE"), 5000);
  const Raster reproduced = compute_raster(make_sample_arguments(
      "georgia",
      {{"COMPONENTS", "3"}, {"BANDWIDTH", "44"}, {"CELL_SIZE", "5000"}, {"EXTENT", result.get_text("EXTENT")}}));
  const Raster original = read_raster(result.get_text("OUTPUT"));
  EXPECT_LE(max_abs_difference(reproduced.cells.get_numbers("share"), original.cells.get_numbers("share")), 1e-9);
}

TEST(GwpcaGridAlgorithm, FailsOnTooManyCells) {
  EXPECT_THAT(get_error_message("gwpcagrid", make_sample_arguments("georgia", {{"CELL_SIZE", "0.01"}})),
              AllOf(HasSubstr("25 million"), HasSubstr("larger CELL_SIZE")));
}

TEST(GwpcaGridAlgorithm, FailsOnZeroCellSize) {
  EXPECT_THAT(get_error_message("gwpcagrid", make_sample_arguments("georgia", {{"CELL_SIZE", "0"}})),
              HasSubstr("above 0; got 0. Raise CELL_SIZE"));
}

TEST(GwpcaGridAlgorithm, FailsOnExtentOutsideLayer) {
  EXPECT_THAT(get_error_message("gwpcagrid", make_reference_grid_arguments({{"EXTENT", "0,1000,0,1000"}})),
              HasSubstr("EXTENT covers the layer"));
}

TEST(GwpcaGridAlgorithm, FailsIfNoCellReachesMinEffective) {
  EXPECT_THAT(get_error_message("gwpcagrid", make_sample_arguments("georgia", {{"BANDWIDTH", "4"}})),
              HasSubstr("MIN_EFFECTIVE"));
}

TEST(GwpcaGridAlgorithm, FailsOnTooManyComponents) {
  EXPECT_THAT(get_error_message("gwpcagrid", make_sample_arguments("georgia", {{"COMPONENTS", "7"}})),
              HasSubstr("got 7. Lower COMPONENTS"));
}

}  // namespace
}  // namespace indicarta::testing
