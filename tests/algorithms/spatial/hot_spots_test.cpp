#include <format>

#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Arguments make_arguments(const Layer& layer, const std::string& field, Arguments arguments = {}) {
  arguments.insert({{"INPUT", write_temp_layer(layer)}, {"FIELD", field}});
  return arguments;
}

/// Runs the algorithm on the first component scores of the Georgia layer.
RunResult run_on_georgia(const Arguments& arguments) {
  Layer layer = read_sample("georgia.gpkg");
  layer.set_field("pc1", read_sample("georgia_getis_ord.csv").get_numbers("pc1"));
  return run_algorithm("hotspots", make_arguments(layer, "pc1", arguments));
}

TEST(HotSpotsAlgorithm, GiStarMatchesReference) {
  const Vector expected = read_sample("georgia_getis_ord.csv").get_numbers("gistar_queen");
  EXPECT_LT(max_abs_difference(run_on_georgia({}).read_output_layer().get_numbers("gi_z"), expected), 1e-8);
}

TEST(HotSpotsAlgorithm, GiAndMoransIMatchReferenceWithNearestNeighbors) {
  const RunResult result = run_on_georgia({{"STATISTIC", "gi"}, {"NEIGHBORS", "nearest"}});
  const Vector expected = read_sample("georgia_getis_ord.csv").get_numbers("gi_knn5");
  EXPECT_LT(max_abs_difference(result.read_output_layer().get_numbers("gi_z"), expected), 1e-8);
  EXPECT_NEAR(result.get_number("MORAN_I"), 0.391579215642, 1e-8);
  EXPECT_NEAR(result.get_number("MORAN_Z"), 8.43678608819, 1e-8);
}

TEST(HotSpotsAlgorithm, UsesNormalDistributionWithoutPermutations) {
  const RunResult result =
      run_on_georgia({{"STATISTIC", "gi"}, {"NEIGHBORS", "nearest"}, {"PERMUTATIONS", "0"}, {"FDR", "false"}});
  const Layer output = result.read_output_layer();
  const Vector z_scores = output.get_numbers("gi_z");
  const auto compute_bin = [](double z) {
    return std::copysign((std::abs(z) > 1.644854) + (std::abs(z) > 1.959964) + (std::abs(z) > 2.575829), z);
  };
  const auto compute_p_value = [](double z) { return std::erfc(std::abs(z) / std::sqrt(2.0)); };
  EXPECT_EQ(output.get_numbers("gi_bin"), z_scores.unaryExpr(compute_bin));
  EXPECT_LT(max_abs_difference(output.get_numbers("gi_p"), z_scores.unaryExpr(compute_p_value)), 1e-12);
}

TEST(HotSpotsAlgorithm, DetectsPlantedClustersAndWritesNullForIsland) {
  Layer layer = make_grid_layer(20, 20);
  layer.wkt.back() = "POLYGON ((0 0, 1000 0, 0 1000, 0 0))";
  Vector values = make_normal_matrix(400, 1, 1);
  values.reshaped(20, 20).block(2, 2, 4, 4).array() += 4;
  values.reshaped(20, 20).block(12, 12, 4, 4).array() -= 4;
  layer.set_field("rate", values);
  const RunResult result =
      run_algorithm("hotspots", make_arguments(layer, "RATE", {{"OUTPUT_HTML_FILE", make_temp_path("report.html")}}));
  const Layer output = result.read_output_layer();
  EXPECT_EQ(output.get_numbers("gi_bin")(3 * 20 + 3), 3);
  EXPECT_EQ(output.get_numbers("gi_bin")(13 * 20 + 13), -3);
  EXPECT_TRUE(output.get_matrix({"gi_z", "gi_p", "gi_bin"}).row(399).array().isNaN().all());
  EXPECT_THAT(result.log, HasSubstr("Features without a result: 1."));
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), HasSubstr("Hot spot, 99%"));
}

TEST(HotSpotsAlgorithm, ZScoresOfNoiseAreStandardForCoincidentPoints) {
  Layer layer = make_grid_layer(30, 20);
  for (Index i = 0; i < layer.size(); ++i) layer.wkt[i] = std::format("POINT ({} 0)", i % 10 * 1000);
  layer.set_field("rate", Vector(make_normal_matrix(600, 1, 2)));
  const Vector z = run_algorithm("hotspots", make_arguments(layer, "rate")).read_output_layer().get_numbers("gi_z");
  EXPECT_NEAR(z.mean(), 0, 0.2);
  EXPECT_NEAR(z.squaredNorm() / 600, 1, 0.3);
}

TEST(HotSpotsAlgorithm, ErrorNamesToleranceIfAllFeaturesAreIslands) {
  const Layer layer = make_grid_layer(7, 1).select_rows({0, 2, 4, 6});
  EXPECT_THAT(get_error_message("hotspots", make_arguments(layer, "id")), HasSubstr("TOLERANCE"));
}

TEST(HotSpotsAlgorithm, WarnsOfDuplicateFeatures) {
  Layer layer = make_grid_layer(3, 2);
  layer.set_field("x", make_normal_matrix(6, 1, 1));
  const Layer layer_with_duplicates = layer.select_rows({0, 1, 2, 3, 4, 5, 1, 4});
  EXPECT_THAT(run_algorithm("hotspots", make_arguments(layer_with_duplicates, "x")).log,
              HasSubstr("2 of the 8 features repeat the geometry of another"));
  EXPECT_THAT(run_algorithm("hotspots", make_arguments(layer, "x")).log, Not(HasSubstr("geometry of another")));
}

TEST(HotSpotsAlgorithm, SummaryNamesFieldThatIsReplicatedWithinAreas) {
  Layer layer = make_grid_layer(12, 12);
  const Vector noise = make_normal_matrix(144, 1, 1);
  layer.set_field("own", noise);
  layer.set_field("joined", Vector::NullaryExpr(144, [&](Index i) { return noise(i / 36 * 4 + i % 12 / 3); }));
  const std::string input = write_temp_layer(layer);
  EXPECT_TRUE(run_algorithm("hotspots", {{"INPUT", input}, {"FIELD", "joined"}})
                  .log.contains("joined is replicated within areas"));
  EXPECT_FALSE(run_algorithm("hotspots", {{"INPUT", input}, {"FIELD", "own"}}).log.contains("replicated"));
}

}  // namespace
}  // namespace indicarta::testing
