#include "core/stats/pca.h"

#include <gmock/gmock.h>

#include "core/stats/correlation.h"
#include "core/stats/scaling.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

/// Returns five variables, of which those with the indices 0, 3 and 4 sum to 100.
RowMatrix make_collinear_values() {
  RowMatrix values = make_normal_matrix(200, 5, 3);
  values.col(4) = 100 - values.col(0).array() - values.col(3).array();
  return values;
}

class PcaReference : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Layers, PcaReference, ::testing::Values("georgia", "dublin"));

TEST_P(PcaReference, MatchesR) {
  const std::string& layer_name = GetParam();
  SKIP_WITHOUT(layer_name + ".gpkg");
  const RowMatrix z = read_sample_z_scores(layer_name);
  const PcaResult fit = fit_pca(z);
  const Layer expected = read_sample(layer_name + "_pca_eigen.csv");
  const Matrix expected_loadings = expected.get_matrix(get_indicator_names(layer_name)).transpose();
  const RowMatrix expected_scores = read_sample(layer_name + "_pca_scores.csv").get_matrix({"pc1", "pc2", "pc3"});
  EXPECT_LT(max_abs_difference(fit.eigenvalues, expected.get_numbers("eigenvalue")), 1e-8);
  EXPECT_LT(max_abs_difference_up_to_sign(fit.loadings, expected_loadings), 1e-8);
  EXPECT_LT(max_abs_difference_up_to_sign(project_units(z, fit, 3).scores, expected_scores), 1e-8);
  EXPECT_GT(fit.loadings.col(0).sum(), 0);
}

TEST(Pca, ResidualSumEqualsProjectionResiduals) {
  for (Seed seed = 1; seed <= 5; ++seed) {
    const RowMatrix z = make_normal_matrix(300, 6, seed) * make_normal_matrix(6, 6, seed + 10);
    const PcaResult fit = fit_pca(z);
    for (int q = 1; q <= 6; ++q) EXPECT_NEAR(project_units(z, fit, q).residuals.sum(), fit.get_residual_sum(q), 1e-8);
  }
}

TEST(Pca, IsAccurateWithLargeOffset) {
  // Multiples of 1/1024 stay exact when the offset is added.
  const RowMatrix values = (make_normal_matrix(500, 4, 1) * 1024).array().round() / 1024;
  RowMatrix shifted = values;
  shifted.col(2).array() += 1e9;
  const Vector expected = fit_pca(compute_z_scores(values)).eigenvalues;
  EXPECT_LT(max_abs_difference(fit_pca(compute_z_scores(shifted)).eigenvalues, expected), 1e-10);
}

TEST(Pca, EigenvalueOfLinearDependencyIsExactlyZero) {
  EXPECT_EQ(fit_pca(compute_z_scores(make_collinear_values())).eigenvalues(4), 0);
}

TEST(Pca, GroupLoadingsAreAlignedWithGlobalLoadings) {
  const RowMatrix z = make_normal_matrix(90, 4, 5);
  Partition partition{.labels = make_index_range(90), .group_count = 3};
  for (int& label : partition.labels) label %= 3;
  const PcaResult global_fit = fit_pca(z);
  for (const PcaResult& group_fit : fit_group_pca(z, partition, global_fit)) {
    EXPECT_GE((group_fit.loadings.transpose() * global_fit.loadings).diagonal().minCoeff(), 0);
  }
}

TEST(KaiserRule, CountsEigenvaluesAboveMean) { EXPECT_EQ(count_kaiser_components(Vector{{2, 1.1, 0.5, 0.4}}), 2); }

TEST(KaiserRule, RetainsOneOfEqualEigenvalues) { EXPECT_EQ(count_kaiser_components(Vector{{1, 1, 1}}), 1); }

TEST(Collinearity, FindsNothingInIndependentVariables) {
  EXPECT_THAT(find_collinear_variables(make_normal_matrix(200, 5, 3)), ::testing::IsEmpty());
}

TEST(Collinearity, FindsEveryVariableOfDependency) {
  EXPECT_THAT(find_collinear_variables(make_collinear_values()), ::testing::ElementsAre(0, 3, 4));
}

TEST(Scaling, NegatesInvertedVariablesAndIgnoresMissingValues) {
  const RowMatrix values{{1, 10}, {2, kMissing}, {3, 30}};
  const RowMatrix expected{{1, -std::sqrt(0.5)}, {0, kMissing}, {-1, std::sqrt(0.5)}};
  const Scaling scaling = fit_scaling(values, /*standardize=*/true, /*inverted=*/{true, false});
  EXPECT_LT(max_abs_difference(scaling.scale_values(values), expected), 1e-15);
}

}  // namespace
}  // namespace indicarta::testing
