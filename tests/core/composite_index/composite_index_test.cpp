#include "core/composite_index/composite_index.h"

#include <algorithm>
#include <cmath>

#include "core/composite_index/contributions.h"
#include "core/composite_index/error_code.h"
#include "core/stats/pca.h"
#include "core/stats/scaling.h"
#include "tests/core/composite_index/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;
using enum IndexScaling;
using enum CompositeIndexErrorCode;

/// Returns the index of a worked example. x0 has mean 4, sd 4 and range 8. x1 is inverted, and has mean 20, sd 10 and
/// range 20. Their weights are 3 and 1.
Vector compute_example_index(IndexScaling scaling, IndexAggregation aggregation, bool high_is_bad = false) {
  const CompositeIndexOptions options = make_index_options(2, {.scaling = scaling,
                                                               .weighting = IndexWeighting::kCustom,
                                                               .aggregation = aggregation,
                                                               .high_is_bad = high_is_bad,
                                                               .inverted_indicator = 1,
                                                               .weights = {3, 1}});
  return fit_composite_index(RowMatrix{{0, 10}, {4, 30}, {8, 20}}, {}, options).scores.index;
}

/// Returns the geometric mean with the weights of the worked example.
double compute_geometric_mean(double x0, double x1) { return std::pow(x0, 0.75) * std::pow(x1, 0.25); }

TEST(CompositeIndex, ArithmeticMeanMatchesWorkedExample) {
  constexpr auto kMean = IndexAggregation::kMean;
  // The scaled rows are (-1, 1), (0, -1) and (1, 0).
  EXPECT_LT(max_abs_difference(compute_example_index(kZScore, kMean), Vector{{-0.5, -0.25, 0.75}}), 1e-14);
  // The scaled rows are (0, 100), (50, 0) and (100, 50).
  EXPECT_LT(max_abs_difference(compute_example_index(kMinMax, kMean), Vector{{25, 37.5, 87.5}}), 1e-12);
  // The scaled rows are (1, 5), (3, 1) and (5, 3), times 100 / 6.
  EXPECT_LT(max_abs_difference(compute_example_index(kPercentile, kMean), Vector{{2, 2.5, 4.5}} * 100 / 6), 1e-12);
}

TEST(CompositeIndex, GeometricMeanMatchesWorkedExample) {
  const Vector expected_min_max{
      {compute_geometric_mean(1, 100), compute_geometric_mean(50.5, 1), compute_geometric_mean(100, 50.5)}};
  const Vector expected_percentile =
      Vector{{compute_geometric_mean(1, 5), compute_geometric_mean(3, 1), compute_geometric_mean(5, 3)}} * 100 / 6;
  EXPECT_LT(max_abs_difference(compute_example_index(kMinMax, IndexAggregation::kGeometric), expected_min_max), 1e-12);
  EXPECT_LT(max_abs_difference(compute_example_index(kPercentile, IndexAggregation::kGeometric), expected_percentile),
            1e-12);
}

TEST(CompositeIndex, AmpiMatchesWorkedExample) {
  // The scaled rows are (70, 130), (100, 70) and (130, 100), and S² is 3/16 of the squared difference.
  const Vector mean{{85, 92.5, 122.5}};
  const Vector penalty{{675 / 85.0, 168.75 / 92.5, 168.75 / 122.5}};
  EXPECT_LT(max_abs_difference(compute_example_index(kZScore, IndexAggregation::kAmpi), mean - penalty), 1e-12);
  EXPECT_LT(max_abs_difference(compute_example_index(kMinMax, IndexAggregation::kAmpi, true), mean + penalty), 1e-12);
}

/// Returns the scores of a worked example with two variables in domain a and one in domain b, with equal weights.
IndexScores compute_two_domain_scores(IndexAggregation aggregation) {
  const CompositeIndexOptions options = make_index_options(
      3, {.scaling = kMinMax, .weighting = IndexWeighting::kEqual, .aggregation = aggregation, .domains = {0, 0, 1}});
  return fit_composite_index(RowMatrix{{0, 0, 0}, {1, 0, 0.5}, {1, 1, 1}}, {}, options).scores;
}

TEST(CompositeIndex, GeometricMeanAggregatesWithinThenAcrossDomains) {
  // The second unit's scaled values are 100, 1 and 50.5.
  const IndexScores scores = compute_two_domain_scores(IndexAggregation::kGeometric);
  EXPECT_LT(max_abs_difference(scores.node_scores.row(1).segment(3, 2), RowVector{{10, 50.5}}), 1e-12);
  EXPECT_NEAR(scores.index(1), std::sqrt(505), 1e-12);
}

TEST(CompositeIndex, AmpiAggregatesWithinThenAcrossDomains) {
  // The second unit's scaled values are 120, 80 and 100.
  const IndexScores scores = compute_two_domain_scores(IndexAggregation::kAmpi);
  EXPECT_LT(max_abs_difference(scores.node_scores.row(1).segment(3, 2), RowVector{{96, 100}}), 1e-12);
  EXPECT_NEAR(scores.index(1), 98 - 4 / 98.0, 1e-12);
}

TEST(CompositeIndex, OverallWeightIsShareOfWholeIndex) {
  const std::vector<double> weights = {1, 3, 4, 0, 4, 4, 0};
  const CompositeIndexOptions options =
      make_index_options(4, {.weighting = IndexWeighting::kCustom, .domains = {0, 0, 1, 2}, .weights = weights});
  const CompositeIndexFit fit = fit_composite_index(make_correlated_values(30, 4, 1), {}, options);
  for (int j = 0; j < 4; ++j) EXPECT_DOUBLE_EQ(fit.model.compute_overall_weights()(j), weights[j] / 8);
  EXPECT_EQ(fit.scores.node_scores.col(6), fit.scores.node_scores.col(3));
}

TEST(CompositeIndex, PcaWeightsAreSquaredLoadingsOfFirstComponent) {
  const RowMatrix values = read_sample("georgia.gpkg").get_matrix(get_indicator_names("georgia"));
  const RowMatrix z = compute_z_scores(values);
  const Vector expected_loadings = fit_pca(z).loadings.col(0);
  const CompositeIndexFit fit = fit_composite_index(values, {}, make_index_options(6));
  EXPECT_LT(max_abs_difference(fit.loadings.head(6), expected_loadings), 1e-12);
  EXPECT_LT(max_abs_difference(fit.scores.index, z * expected_loadings.cwiseAbs2()), 1e-12);
}

TEST(CompositeIndex, UncorrelatedVariablesHaveEqualLoadings) {
  const CompositeIndexFit fit =
      fit_composite_index(RowMatrix{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, {}, make_index_options(2));
  EXPECT_LT(max_abs_difference(fit.loadings.head(2), Vector::Constant(2, std::sqrt(0.5))), 1e-12);
}

TEST(CompositeIndex, PerfectlyAnticorrelatedVariablesCancel) {
  const CompositeIndexFit fit =
      fit_composite_index(RowMatrix{{0, 0.7}, {0.1, 0.6}, {0.7, 0}}, {}, make_index_options(2));
  EXPECT_THAT(fit.scores.ranking.get_ranks(), ElementsAre(1, 1, 1));
  EXPECT_LT(fit.loadings(1), 0);
}

TEST(CompositeIndex, DomainThatCancelsHasNoPcaWeight) {
  const RowMatrix values{{0, 0.7, 1}, {0.1, 0.6, 5}, {0.7, 0, 2}, {0.3, 0.4, 9}};
  const CompositeIndexFit fit = fit_composite_index(values, {}, make_index_options(3, {.domains = {0, 0, 1}}));
  EXPECT_LT(max_abs_difference(fit.model.compute_overall_weights().head(3), Vector{{0, 0, 1}}), 1e-12);
}

TEST(CompositeIndex, ContributionsSumToIndexWithoutPenalty) {
  for (const UniformIndex& method : make_uniform_indices()) {
    const CompositeIndexOptions options = make_index_options(5, method);
    const CompositeIndexFit fit = fit_composite_index(make_correlated_values(70, 5, 2), {}, options);
    Vector sum = Vector::Zero(70);
    const Contributions contributions = find_contributions(fit.model).value();
    for (Index j = 0; j < 5; ++j) sum += contributions.compute_values(fit.scores, j);
    if (method.aggregation == IndexAggregation::kGeometric) sum = sum.array().exp();
    if (method.aggregation == IndexAggregation::kAmpi) {
      const double expected_sign = options.high_is_bad ? 1 : -1;
      EXPECT_GT(((fit.scores.index - sum) * expected_sign).minCoeff(), 0);
    } else {
      EXPECT_LT(max_abs_difference(sum, fit.scores.index), 1e-11);
    }
  }
}

/// Returns a base layer, which has two missing values if `options` impute them.
RowMatrix make_base_values(const CompositeIndexOptions& options) {
  RowMatrix values = make_correlated_values(301, 5, 3);
  if (options.imputation != IndexImputation::kSkip) {
    values(7, 2) = kMissing;
    values(9, 0) = kMissing;
  }
  return values;
}

TEST(CompositeIndex, ApplyingModelToBaseLayerReproducesFittedScores) {
  for (const UniformIndex& method : make_uniform_indices()) {
    const CompositeIndexOptions options = make_index_options(5, method);
    const RowMatrix values = make_base_values(options);
    const CompositeIndexFit fit = fit_composite_index(values, {}, options);
    const IndexScores scores = apply_composite_index(values, {}, fit.model);
    EXPECT_EQ(scores.index, fit.scores.index);
    EXPECT_EQ(scores.ranking.get_ranks(), fit.scores.ranking.get_ranks());
    EXPECT_EQ(scores.imputed_counts, fit.scores.imputed_counts);
    for (const PreprocessingCounts& counts : scores.preprocessing_counts) {
      EXPECT_EQ(counts.out_of_range_count, 0);
      EXPECT_EQ(counts.clamped_count, 0);
    }
  }
}

TEST(CompositeIndex, ScoreIsIndependentOfOtherRows) {
  for (const UniformIndex& method : make_uniform_indices()) {
    const CompositeIndexOptions options = make_index_options(5, method);
    const RowMatrix values = make_base_values(options);
    const CompositeIndexFit fit = fit_composite_index(values, {}, options);
    for (Index i = 0; i < values.rows(); ++i) {
      const IndexScores row_scores = apply_composite_index(values.row(i), {}, fit.model);
      ASSERT_EQ(row_scores.index(0), fit.scores.index(i));
      ASSERT_EQ(row_scores.classes[0], fit.scores.classes[i]);
    }
  }
}

TEST(CompositeIndex, MeansAreMonotonicBeyondBaseRange) {
  constexpr Index kStepCount = 500;
  const RowMatrix values = make_correlated_values(40, 5, 4);
  for (const UniformIndex& method : make_uniform_indices()) {
    const CompositeIndexOptions options = make_index_options(5, method);
    const CompositeIndexModel model = fit_composite_index(values, {}, options).model;
    for (Index j = 0; j < 5; ++j) {
      const double direction = j == method.inverted_indicator ? -1 : 1;
      RowMatrix improving_rows = values.row(j).replicate(kStepCount, 1);
      improving_rows.col(j) = Vector::LinSpaced(kStepCount, -4, 8) * values.col(j).maxCoeff() * direction;
      const Vector index = apply_composite_index(improving_rows, {}, model).index;
      EXPECT_TRUE(index.allFinite());
      if (method.aggregation == IndexAggregation::kAmpi) continue;
      EXPECT_TRUE(std::is_sorted(index.begin(), index.end()));
      EXPECT_GT(index(kStepCount - 1), index(0));
    }
  }
}

auto get_fitted_parameters(const IndexNode& node) {
  const auto& [mean, sd, min, max, base_values] = node.statistics;
  return std::tuple(node.weight, node.median, node.lower_winsor_limit, node.upper_winsor_limit, mean, sd, min, max,
                    base_values);
}

TEST(CompositeIndex, ModelIsIndependentOfThreadCount) {
  const RowMatrix values = make_correlated_values(9000, 5, 5);
  for (const UniformIndex& method : make_uniform_indices()) {
    const CompositeIndexOptions options = make_index_options(5, method);
    const CompositeIndexModel actual = fit_composite_index(values, {}, options, Execution(3)).model;
    const CompositeIndexModel expected = fit_composite_index(values, {}, options).model;
    EXPECT_EQ(actual.class_breaks, expected.class_breaks);
    for (int node = 0; node < expected.get_node_count(); ++node) {
      EXPECT_TRUE(get_fitted_parameters(actual.nodes[node]) == get_fitted_parameters(expected.nodes[node]));
    }
  }
}

TEST(CompositeIndex, IndexIsInvariantToScaleAndOffset) {
  const RowMatrix values = make_correlated_values(9000, 5, 5);
  const RowMatrix transformed_values = (values * 1000).array() + 1e7;
  for (const UniformIndex& method : make_uniform_indices()) {
    const CompositeIndexOptions options = make_index_options(5, method);
    const Vector expected = fit_composite_index(values, {}, options).scores.index;
    EXPECT_LT(max_abs_difference(fit_composite_index(transformed_values, {}, options).scores.index, expected), 1e-8);
  }
}

std::optional<InputError> capture_fit_error(const UniformIndex& index,
                                            const RowMatrix& values = make_correlated_values(9, 2, 1)) {
  return capture_input_error([&] { return fit_composite_index(values, {}, make_index_options(2, index)); });
}

TEST(CompositeIndex, ThrowsOnGeometricMeanOfZScores) {
  expect_input_error(capture_fit_error({.aggregation = IndexAggregation::kGeometric}), kGeometricMeanOfZScores,
                     "needs positive values");
}

TEST(CompositeIndex, ThrowsOnAmpiWithPercentiles) {
  expect_input_error(capture_fit_error({.scaling = kPercentile, .aggregation = IndexAggregation::kAmpi}),
                     kAmpiWithPercentiles, "cannot use percentiles");
}

TEST(CompositeIndex, ThrowsOnNegativeWeight) {
  expect_input_error(capture_fit_error({.weights = {1, -1}}), kNegativeWeight, "x1 has a negative weight");
}

TEST(CompositeIndex, ThrowsOnZeroWeightSum) {
  expect_input_error(capture_fit_error({.weights = {0, 0}}), kInvalidWeightSum, "sum to 0");
}

TEST(CompositeIndex, ThrowsOnConstantIndicator) {
  expect_input_error(capture_fit_error({}, RowMatrix{{1, 2}, {1, 3}}), kUninformativeIndicator, "x0 is constant");
}

}  // namespace
}  // namespace indicarta::testing
