#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// The parameter is the name of a sample layer.
class SpatialPcaAlgorithmReference : public ::testing::TestWithParam<std::string> {};

TEST_P(SpatialPcaAlgorithmReference, MatchesReferenceScores) {
  const std::string reference_file = GetParam() + "_spca_scores.csv";
  SKIP_WITHOUT(reference_file);
  const Layer output = run_algorithm("spca", make_sample_arguments(GetParam())).read_output_layer();
  const RowMatrix actual = output.get_matrix({"score1", "score2", "negative1", "lag1"});
  const RowMatrix expected = read_sample(reference_file).get_matrix({"spc1", "spc2", "spc_last", "lag_spc1"});
  EXPECT_LT(max_abs_difference_up_to_sign(actual, expected), 1e-8);
  // The comparison above ignores signs, but lag1 must have the sign of score1.
  EXPECT_GT(actual.col(0).dot(actual.col(3)), 0);
}

INSTANTIATE_TEST_SUITE_P(Layers, SpatialPcaAlgorithmReference, ::testing::Values("georgia", "dublin"),
                         [](const auto& info) { return info.param; });

TEST(SpatialPcaAlgorithm, LoadingsTableMatchesReferenceAndReproducesScores) {
  constexpr Index kVariableCount = 6;
  constexpr Index kComponentCount = 4;
  const RunResult result = run_algorithm(
      "spca",
      make_sample_arguments("georgia", {{"NEGATIVE", "2"}, {"OUTPUT_LOADINGS", make_temp_path("loadings.gpkg")}}));
  const Layer table = result.read_output_layer("OUTPUT_LOADINGS");
  ASSERT_EQ(table.size(), kComponentCount * kVariableCount);

  // The statistics of a component are repeated from its first row to its last.
  const Layer first_rows = table.select_rows({0, 6, 12, 18});
  const Layer last_rows = table.select_rows({5, 11, 17, 23});
  const Layer expected = read_sample("georgia_spca_eigen.csv").select_rows({0, 1, 4, 5});
  const std::vector<std::string> statistics = {"eigenvalue", "variance", "moran_i"};
  EXPECT_THAT(first_rows.get_integers("component"), ElementsAre(1, 2, 5, 6));
  EXPECT_LT(max_abs_difference(first_rows.get_matrix(statistics), expected.get_matrix(statistics)), 1e-8);
  EXPECT_LT(max_abs_difference(last_rows.get_matrix(statistics), expected.get_matrix(statistics)), 1e-8);
  EXPECT_LT(max_abs_difference(first_rows.get_numbers("share"), expected.get_numbers("variance") / kVariableCount),
            1e-8);

  const Matrix loadings = table.get_numbers("loading").reshaped(kVariableCount, kComponentCount);
  const RowMatrix scores = result.read_output_layer().get_matrix({"score1", "score2", "negative2", "negative1"});
  EXPECT_GT(loadings.col(0).sum(), 0);
  EXPECT_LT(max_abs_difference(read_sample_z_scores("georgia") * loadings, scores), 1e-10);
}

TEST(SpatialPcaAlgorithm, SeparatesTrendFromCheckerboard) {
  constexpr int kSideLength = 9;
  Layer layer = make_grid_layer(kSideLength, kSideLength);
  Vector trend(layer.size());
  Vector checkerboard(layer.size());
  for (int i = 0; i < layer.size(); ++i) {
    trend(i) = i % kSideLength;
    checkerboard(i) = i % 2;
  }
  layer.set_field("checkerboard", checkerboard);
  layer.set_field("trend", trend);
  const RunResult result = run_algorithm("spca", {{"INPUT", write_temp_layer(layer)},
                                                  {"FIELDS", "checkerboard;trend"},
                                                  {"NEIGHBORS", "rook"},
                                                  {"COMPONENTS", "1"},
                                                  {"OUTPUT_LOADINGS", make_temp_path("loadings.gpkg")}});
  const Layer table = result.read_output_layer("OUTPUT_LOADINGS");
  EXPECT_LT(max_abs_difference(table.get_numbers("loading"), Vector{{0, 1, 1, 0}}), 1e-10);
  EXPECT_NEAR(table.get_numbers("moran_i")(3), -1, 1e-3);
}

TEST(SpatialPcaAlgorithm, OmitsNegativeComponentsIfNoneRemain) {
  const RunResult result = run_algorithm("spca", make_sample_arguments("guerry", {{"FIELDS", "Literacy;Suicides"}}));
  EXPECT_TRUE(result.read_output_layer().has_field("score2"));
  EXPECT_FALSE(result.read_output_layer().has_field("negative1"));
  EXPECT_THAT(result.log, HasSubstr("only 2 components"));
}

TEST(SpatialPcaAlgorithm, ThrowsOnMoreComponentsThanFields) {
  EXPECT_THAT(get_error_message("spca", make_sample_arguments("guerry", {{"COMPONENTS", "7"}})),
              HasSubstr("COMPONENTS must be at most the number of FIELDS, 6; got 7."));
}

}  // namespace
}  // namespace indicarta::testing
