#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

struct ReferenceLayer {
  std::string name;
  std::string id_field;
};

class PcaReference : public ::testing::TestWithParam<ReferenceLayer> {};

TEST_P(PcaReference, MatchesR) {
  const auto& [layer_name, id_field] = GetParam();
  SKIP_WITHOUT(layer_name + "_pca_eigen.csv");
  const auto fields = get_indicator_names(layer_name);
  const Index field_count = std::ssize(fields);
  const RunResult result =
      run_algorithm("pca", make_sample_arguments(layer_name, {{"COMPONENTS", std::to_string(field_count)},
                                                              {"OUTPUT_LOADINGS", make_temp_path("loadings.gpkg")}}));

  const Layer expected_components = read_sample(layer_name + "_pca_eigen.csv");
  const Layer table = result.read_output_layer("OUTPUT_LOADINGS");
  ASSERT_EQ(table.size(), field_count * field_count);
  // The matrix has one row for each variable, and one column for each component.
  const auto read_as_matrix = [&](const char* field) {
    return Matrix(table.get_numbers(field).reshaped(field_count, field_count));
  };
  const Matrix loadings = read_as_matrix("loading");
  const Vector eigenvalues = read_as_matrix("eigenvalue").row(0);
  const Vector shares = read_as_matrix("share").row(0);
  EXPECT_EQ(table.get_texts("variable")[field_count + 2], fields[2]);
  EXPECT_EQ(table.get_integers("component")[field_count + 2], 2);
  EXPECT_LT(max_abs_difference(eigenvalues, expected_components.get_numbers("eigenvalue")), 1e-8);
  EXPECT_LT(max_abs_difference(shares, expected_components.get_numbers("proportion")), 1e-8);
  EXPECT_LT(max_abs_difference_up_to_sign(loadings, expected_components.get_matrix(fields).transpose()), 1e-8);
  EXPECT_GT(loadings.col(0).sum(), 0);

  const Layer output = result.read_output_layer();
  const Layer expected_scores = read_sample(layer_name + "_pca_scores.csv");
  const RowMatrix z = read_sample_z_scores(layer_name);
  ASSERT_EQ(output.get_numbers(id_field), expected_scores.get_numbers(id_field));
  for (Index j = 0; j < field_count; ++j) {
    const std::string number = std::to_string(j + 1);
    const Vector scores = output.get_numbers("score" + number);
    EXPECT_LT(max_abs_difference_up_to_sign(scores, expected_scores.get_numbers("pc" + number)), 1e-8);
    EXPECT_LT(max_abs_difference(scores, z * loadings.col(j)), 1e-8);
  }
}

INSTANTIATE_TEST_SUITE_P(Layers, PcaReference,
                         ::testing::Values(ReferenceLayer{.name = "georgia", .id_field = "AreaKey"},
                                           ReferenceLayer{.name = "dublin", .id_field = "DED_ID"}),
                         [](const auto& info) { return info.param.name; });

TEST(PcaAlgorithm, RetainsComponentsByKaisersRule) {
  const RunResult result =
      run_algorithm("pca", make_sample_arguments("georgia", {{"OUTPUT_HTML_FILE", make_temp_path("report.html")}}));
  EXPECT_EQ(result.get_number("COMPONENTS"), 2);
  EXPECT_FALSE(result.read_output_layer().has_field("score3"));
  EXPECT_NEAR(result.get_number("EXPLAINED"), 0.501529801254 + 0.256643691038, 1e-10);
  EXPECT_THAT(
      result.read_output_file("OUTPUT_HTML_FILE"),
      HasSubstr("explains 50.2% of the variance of the 6 indicators, and the 2 retained components explain 75.8%"));
}

TEST(PcaAlgorithm, ResidualIsSumOfSquaredDiscardedScores) {
  const Layer output = run_algorithm("pca", make_sample_arguments("georgia")).read_output_layer();
  const RowMatrix discarded_scores = read_sample("georgia_pca_scores.csv").get_matrix({"pc3", "pc4", "pc5", "pc6"});
  EXPECT_LT(max_abs_difference(output.get_numbers("residual"), discarded_scores.rowwise().squaredNorm()), 1e-8);
}

TEST(PcaAlgorithm, NamesIndicatorsWithNegativeFirstLoadings) {
  EXPECT_THAT(run_algorithm("pca", make_sample_arguments("georgia")).log,
              HasSubstr("It decreases as these increase: PctBach, PctFB."));
}

TEST(PcaAlgorithm, InvertRemovesNegativeFirstLoadings) {
  const RunResult result =
      run_algorithm("pca", make_sample_arguments("georgia", {{"INVERT", "PctRural;PctEld;PctPov;PctBlack"}}));
  EXPECT_THAT(result.log, Not(HasSubstr("It decreases")));
  EXPECT_GT(result.read_output_layer().get_numbers("score1").dot(read_sample_z_scores("georgia").col(1)), 0);
}

TEST(PcaAlgorithm, WarnsOnlyIfLeadingEigenvaluesAreClose) {
  Layer layer = make_grid_layer(2, 2);
  layer.set_field("a", Vector{{1, -1, 1, -1}});
  layer.set_field("b", Vector{{1, 1, -1, -1}});
  EXPECT_THAT(run_algorithm("pca", {{"INPUT", write_temp_layer(layer)}, {"FIELDS", "a;b"}}).log,
              HasSubstr("could mix or swap"));
  EXPECT_THAT(run_algorithm("pca", make_sample_arguments("georgia")).log, Not(HasSubstr("could mix or swap")));
}

TEST(PcaAlgorithm, ThrowsOnMoreComponentsThanFields) {
  EXPECT_THAT(get_error_message("pca", make_sample_arguments("georgia", {{"COMPONENTS", "7"}})),
              HasSubstr("COMPONENTS must be at most the number of FIELDS, 6; got 7."));
}

/// Checks that `grouped_result`, a run on the Georgia layer with one group, equals the run of `pca`.
void expect_equal_to_global_pca(const RunResult& grouped_result) {
  const RunResult global_result = run_algorithm("pca", make_sample_arguments("georgia"));
  const Layer expected = global_result.read_output_layer();
  const Layer actual = grouped_result.read_output_layer();
  const std::vector<std::string> fields = {"score1", "score2", "residual"};
  EXPECT_LT(max_abs_difference(actual.get_matrix(fields), expected.get_matrix(fields)), 1e-11);
  EXPECT_LT(max_abs_difference(actual.get_numbers("global1"), expected.get_numbers("score1")), 1e-11);
  EXPECT_NEAR(grouped_result.get_number("EXPLAINED"), global_result.get_number("EXPLAINED"), 1e-12);
  EXPECT_NEAR(grouped_result.get_number("EXPLAINED_GLOBAL"), global_result.get_number("EXPLAINED"), 1e-12);
  EXPECT_THAT(grouped_result.log, HasSubstr(" global PCA."));
}

TEST(PcaAlgorithm, EqualsGroupPcaWithOneGroup) {
  Layer layer = read_sample("georgia.gpkg");
  layer.set_field("state", std::vector<std::string>(layer.size(), "Georgia"));
  const RunResult result = run_algorithm(
      "grouppca", make_sample_arguments("georgia", {{"INPUT", write_temp_layer(layer)}, {"GROUP_FIELD", "state"}}));
  expect_equal_to_global_pca(result);
}

TEST(PcaAlgorithm, EqualsSapcaWithOneRegime) {
  expect_equal_to_global_pca(run_algorithm("sapca", make_sample_arguments("georgia", {{"GROUPS", "1"}})));
}

}  // namespace
}  // namespace indicarta::testing
