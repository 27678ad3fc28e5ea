#include <format>

#include "core/base/partition.h"
#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

RunResult run_on_sample(const std::string& layer_name, const Arguments& arguments) {
  return run_algorithm("gwpca", make_sample_arguments(layer_name, arguments));
}

/// Returns the arguments for `layer`, with the columns of `values` added to it as the FIELDS x0, x1, ….
Arguments make_layer_arguments(Layer layer, const RowMatrix& values, Arguments arguments = {}) {
  std::vector<std::string> field_names;
  for (Index j = 0; j < values.cols(); ++j) {
    field_names.push_back(std::format("x{}", j));
    layer.set_field(field_names.back(), values.col(j));
  }
  arguments.insert({{"INPUT", write_temp_layer(layer)}, {"FIELDS", join_field_names(field_names)}});
  return arguments;
}

TEST(GwpcaAlgorithm, MatchesReferenceFit) {
  const RunResult result = run_on_sample("georgia", {{"BANDWIDTH", "60"}, {"COMPONENTS", "3"}, {"SIMULATIONS", "0"}});
  const Layer layer = result.read_output_layer();
  const Layer reference = read_sample("georgia_gwpca_bisquare_adaptive_60.csv");
  EXPECT_LE(max_abs_difference(layer.get_matrix({"eigen1", "eigen2", "eigen3", "share1", "share"}),
                               reference.get_matrix({"eig1", "eig2", "eig3", "prop1", "cumprop3"})),
            1e-8);
  EXPECT_EQ(layer.get_texts("winner1"), reference.get_texts("winner1"));
  EXPECT_EQ(layer.get_texts("winner2"), reference.get_texts("winner2"));
  EXPECT_LE(max_abs_difference(layer.get_matrix({"score1", "l1_PctEld"}).cwiseAbs(),
                               reference.get_matrix({"score1_centred", "load1_PctEld"}).cwiseAbs()),
            1e-8);
  EXPECT_NEAR(layer.get_numbers("cv_error").sum(), result.get_number("CV_SCORE"), 1e-9);
  EXPECT_TRUE(layer.has_field("l2_PctBlack"));
  EXPECT_TRUE(layer.has_field("n_eff"));
  EXPECT_FALSE(layer.has_field("outlier"));
  EXPECT_TRUE(std::isnan(result.get_number("P_VALUE")));
}

TEST(GwpcaAlgorithm, MatchesReferenceFitWithFixedExponentialKernel) {
  const Layer layer =
      run_on_sample("georgia", {{"KERNEL", "exponential"}, {"ADAPTIVE", "false"}, {"BANDWIDTH", "60000"}})
          .read_output_layer();
  const Layer reference = read_sample("georgia_gwpca_exponential_fixed_60000.csv");
  EXPECT_LE(max_abs_difference(layer.get_numbers("eigen1"), reference.get_numbers("eig1")), 1e-8);
}

TEST(GwpcaAlgorithm, SelectsAndReportsBandwidth) {
  const RunResult result =
      run_on_sample("georgia", {{"COMPONENTS", "3"}, {"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  EXPECT_EQ(result.get_number("BANDWIDTH"), 44);
  EXPECT_NEAR(result.get_number("CV_SCORE"), 114.4816, 1e-4);
  const std::string report = result.read_output_file("OUTPUT_HTML_FILE");
  for (const char* expected_text :
       {"44 neighbors", "5 components", "Winner of PC2", "observed, p = ", "no spatial structure at all"}) {
    EXPECT_THAT(report, HasSubstr(expected_text));
  }
}

TEST(GwpcaAlgorithm, InvertChangesNeitherBandwidthNorPValue) {
  const RunResult original = run_on_sample("georgia", {{"COMPONENTS", "3"}});
  const RunResult inverted = run_on_sample("georgia", {{"COMPONENTS", "3"}, {"INVERT", "PctPov"}});
  EXPECT_EQ(inverted.get_number("BANDWIDTH"), 44);
  EXPECT_EQ(inverted.get_number("P_VALUE"), original.get_number("P_VALUE"));
}

TEST(GwpcaAlgorithm, CorrelationResultsAreIndependentOfStandardize) {
  const auto compute_shares = [](const std::string& standardize) {
    return run_on_sample("guerry", {{"MATRIX", "correlation"}, {"STANDARDIZE", standardize}, {"SIMULATIONS", "0"}})
        .read_output_layer()
        .get_numbers("share");
  };
  EXPECT_EQ(max_abs_difference(compute_shares("false"), compute_shares("true")), 0);
}

TEST(GwpcaAlgorithm, WarnsOfUnfittedFeaturesWithMinValidBandwidth) {
  const RunResult result = run_on_sample("georgia", {{"ADAPTIVE", "false"}, {"BANDWIDTH", "60000"}});
  const Index null_count = result.read_output_layer().get_numbers("eigen1").array().isNaN().count();
  EXPECT_GT(null_count, 0);
  EXPECT_THAT(result.log, HasSubstr(std::format("{} features get NULL", null_count)));

  const std::string prefix = "BANDWIDTH that is valid for every feature is ";
  ASSERT_THAT(result.log, HasSubstr(prefix));
  const int min_bandwidth = std::stoi(result.log.substr(result.log.find(prefix) + prefix.size()));
  const RunResult rerun =
      run_on_sample("georgia", {{"ADAPTIVE", "false"}, {"BANDWIDTH", std::to_string(min_bandwidth)}});
  EXPECT_THAT(rerun.log, Not(HasSubstr("NULL")));
}

TEST(GwpcaAlgorithm, RobustFitFlagsOutliersAndRecoversLoadings) {
  constexpr Index kUnitCount = 15 * 15;
  RowMatrix values = make_normal_matrix(kUnitCount, 3, 1) + 3 * make_normal_matrix(kUnitCount, 1, 2).replicate(1, 3);
  Vector planted_flags = Vector::Zero(kUnitCount);
  for (Index i = 0; i < kUnitCount; i += 10) {
    planted_flags[i] = 1;
    values(i, 0) += 500;
  }
  const Layer layer =
      run_algorithm("gwpca", make_layer_arguments(make_grid_layer(15, 15), values, {{"ROBUST", "true"}}))
          .read_output_layer();
  EXPECT_EQ(layer.get_numbers("outlier").dot(planted_flags), planted_flags.sum());
  EXPECT_LE(layer.get_numbers("outlier").sum(), planted_flags.sum() + 2);
  EXPECT_LE(max_abs_difference(layer.get_numbers("l1_x0"), Vector::Constant(kUnitCount, std::sqrt(1.0 / 3))), 0.05);
}

TEST(GwpcaAlgorithm, LoadingsTableEqualsGlobalPcaIfWindowsContainWholeLayer) {
  const Layer local_table = run_on_sample("guerry", {{"COMPONENTS", "4"},
                                                     {"BANDWIDTH", "85"},
                                                     {"KERNEL", "boxcar"},
                                                     {"UNIQUE_ID", "name"},
                                                     {"OUTPUT_LOADINGS", make_temp_path("local.csv")}})
                                .read_output_layer("OUTPUT_LOADINGS");
  const Arguments pca_arguments =
      make_sample_arguments("guerry", {{"COMPONENTS", "4"}, {"OUTPUT_LOADINGS", make_temp_path("global.gpkg")}});
  const Layer global_table = run_algorithm("pca", pca_arguments).read_output_layer("OUTPUT_LOADINGS");
  const std::vector<std::string> fields = {"component", "loading", "share"};
  EXPECT_LE(max_abs_difference(local_table.get_matrix(fields), global_table.get_matrix(fields).replicate(85, 1)), 1e-9);
}

TEST(GwpcaAlgorithm, LoadingsTableHasOneGroupPerFeatureInLayerOrder) {
  constexpr Index kComponentCount = 3;
  constexpr Index kVariableCount = 6;
  constexpr Index kLiteracyIndex = 2;
  const RunResult result = run_on_sample(
      "guerry", {{"COMPONENTS", "3"}, {"UNIQUE_ID", "name"}, {"OUTPUT_LOADINGS", make_temp_path("local.gpkg")}});
  const Layer layer = result.read_output_layer();
  const Layer table = result.read_output_layer("OUTPUT_LOADINGS");
  ASSERT_EQ(table.size(), 85 * kComponentCount * kVariableCount);
  for (Index i = 0; i < layer.size(); ++i) {
    const Index second_component_row = (i * kComponentCount + 1) * kVariableCount + kLiteracyIndex;
    EXPECT_EQ(table.at(second_component_row, "group"), layer.at(i, "name"));
    EXPECT_EQ(table.at(second_component_row, "loading"), layer.at(i, "l2_Literacy"));
    EXPECT_EQ(table.at(second_component_row + kVariableCount, "eigenvalue"), layer.at(i, "eigen3"));
  }
}

std::string get_georgia_error(const Arguments& arguments) {
  return get_error_message("gwpca", make_sample_arguments("georgia", arguments));
}

/// Returns the error message of a run on `variable_count` variables at the given `cells` of a grid, which may repeat.
std::string get_grid_error(const std::vector<int>& cells, Index variable_count, const Arguments& arguments = {}) {
  const RowMatrix values = make_normal_matrix(std::ssize(cells), variable_count, 1);
  return get_error_message("gwpca", make_layer_arguments(make_grid_layer(4, 4).select_rows(cells), values, arguments));
}

TEST(GwpcaAlgorithm, FailsOnTooSmallBandwidth) {
  EXPECT_THAT(get_georgia_error({{"BANDWIDTH", "5"}}), HasSubstr("valid for every feature is 9. Raise BANDWIDTH"));
}

TEST(GwpcaAlgorithm, FailsOnZeroBandwidth) {
  EXPECT_THAT(get_georgia_error({{"BANDWIDTH", "0"}}), HasSubstr("above 0; got 0. Raise BANDWIDTH"));
}

TEST(GwpcaAlgorithm, FailsOnFractionalAdaptiveBandwidth) {
  EXPECT_THAT(get_georgia_error({{"BANDWIDTH", "8.5"}}),
              AllOf(HasSubstr("got 8.5"), HasSubstr("BANDWIDTH"), HasSubstr("turn ADAPTIVE off")));
}

TEST(GwpcaAlgorithm, FailsOnTooManyComponents) {
  EXPECT_THAT(get_georgia_error({{"COMPONENTS", "7"}}), HasSubstr("got 7. Lower COMPONENTS"));
}

TEST(GwpcaAlgorithm, FailsOnTooFewFeaturesForRobustFit) {
  EXPECT_THAT(get_grid_error(make_index_range(12), 3, {{"ROBUST", "true"}}),
              AllOf(HasSubstr("at least 16"), HasSubstr("turn ROBUST off")));
}

TEST(GwpcaAlgorithm, FailsOnTooManyTiedDistances) {
  EXPECT_THAT(get_grid_error({0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 5, 5}, 3, {{"STRICT", "false"}}),
              HasSubstr("Turn ADAPTIVE off"));
}

constexpr Index kGridSide = 30;
constexpr Index kCellCount = kGridSide * kGridSide;

/// Returns the log of a run on the given `cells` of a square grid, which may repeat. `values` has a row for each cell
/// of the grid.
std::string get_grid_log(const RowMatrix& values, const std::vector<int>& cells = make_index_range(kCellCount)) {
  const Layer layer = make_grid_layer(kGridSide, kGridSide).select_rows(cells);
  Arguments arguments = make_layer_arguments(layer, values(cells, Eigen::placeholders::all));
  arguments["STRICT"] = "false";
  return run_algorithm("gwpca", arguments).log;
}

RowMatrix make_noise() { return make_normal_matrix(kCellCount, 4, 1); }

/// Returns noise that is constant in each block of 3 × 3 cells, as if it were joined from larger areas.
RowMatrix make_block_noise() {
  constexpr Index kBlockSide = 3;
  const RowMatrix noise = make_noise();
  RowMatrix values(kCellCount, noise.cols());
  for (Index i = 0; i < kCellCount; ++i) {
    const Index block_row = i / kGridSide / kBlockSide;
    const Index block_column = i % kGridSide / kBlockSide;
    values.row(i) = noise.row(block_row * (kGridSide / kBlockSide) + block_column);
  }
  return values;
}

void expect_replication_caveat(const std::string& log) {
  EXPECT_THAT(log, HasSubstr("is not valid evidence on this layer"));
  EXPECT_THAT(log, Not(HasSubstr("shows spatial structure")));
}

TEST(GwpcaStationaritySummary, DetectsDuplicatedRows) {
  // Every third cell gets six duplicates.
  std::vector<int> cells = make_index_range(kCellCount);
  for (int i = 0; i < 1800; ++i) cells.push_back(i % 300 * 3);
  expect_replication_caveat(get_grid_log(make_noise(), cells));
}

TEST(GwpcaStationaritySummary, DetectsValuesJoinedFromLargerAreas) {
  expect_replication_caveat(get_grid_log(make_block_noise()));
}

TEST(GwpcaStationaritySummary, DetectsNearlyReplicatedValues) {
  expect_replication_caveat(get_grid_log(make_block_noise() + 0.05 * make_noise()));
}

TEST(GwpcaStationaritySummary, NamesReplicatedVariables) {
  RowMatrix values = make_block_noise();
  values.rightCols(2) = make_noise().rightCols(2);
  EXPECT_THAT(get_grid_log(values), HasSubstr("share their value of x0, x1 with"));
}

/// Returns values that have a common factor in one half of the grid only.
RowMatrix make_two_regime_values() {
  RowMatrix values = make_normal_matrix(kCellCount, 4, 2);
  values.topRows(kCellCount / 2) += 2 * make_normal_matrix(kCellCount / 2, 1, 3).replicate(1, 4);
  return values;
}

TEST(GwpcaStationaritySummary, ReportsStructureInContinuousValues) {
  EXPECT_THAT(get_grid_log(make_two_regime_values()), HasSubstr("shows spatial structure"));
}

TEST(GwpcaStationaritySummary, ReportsStructureInSmallIntegers) {
  EXPECT_THAT(get_grid_log((make_two_regime_values() / 2).array().round()), HasSubstr("shows spatial structure"));
}

}  // namespace
}  // namespace indicarta::testing
