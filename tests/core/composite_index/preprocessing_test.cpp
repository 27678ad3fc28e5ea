#include "core/composite_index/preprocessing.h"

#include <limits>
#include <utility>

#include <gtest/gtest.h>

#include "core/composite_index/scaling.h"
#include "core/stats/quantile.h"

namespace indicarta::testing {
namespace {

using Limits = std::pair<double, double>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Returns the lower and the upper winsorization limit of `values`.
Limits compute_winsor_limits(const Vector& values) {
  IndexNode node;
  fit_winsor_limits(values, node);
  return {node.lower_winsor_limit, node.upper_winsor_limit};
}

TEST(Imputation, MedianIgnoresMissingValues) {
  EXPECT_EQ(compute_quantile(Vector{{9, kMissing, 1, 4}}, 0.5), 4);
  EXPECT_EQ(compute_quantile(Vector{{9, kMissing, 1, 4, 5}}, 0.5), 4.5);
}

TEST(Imputation, UsesMeanOfObservedNeighborsOrElseMedian) {
  const std::vector<std::pair<int, int>> edges = {{0, 1}, {1, 2}, {1, 3}, {3, 4}};
  const Graph graph = build_symmetric_graph(6, edges);
  Vector values{{2, kMissing, 8, kMissing, kMissing, kMissing}};
  PreprocessingCounts counts;
  Imputer{.graph = &graph, .median = 99}.impute_values(values, counts);
  EXPECT_EQ(values, (Vector{{2, 5, 8, 99, 99, 99}}));
  EXPECT_EQ(counts.neighbor_imputed_count, 1);
  EXPECT_EQ(counts.median_imputed_count, 3);
}

TEST(ShapeStatistics, MatchSciPy) {
  // The expected values are from scipy.stats.skew and scipy.stats.kurtosis, with bias=False.
  const ShapeStatistics shape = compute_skewness_kurtosis(Vector{{3, 4, 5, 2, 3, 4, 5, 6, 4, 7}});
  EXPECT_NEAR(shape.skewness, 0.359543071, 1e-9);
  EXPECT_NEAR(shape.kurtosis, -0.151799637, 1e-9);
}

TEST(Winsorization, SetsNoLimitsForLightTails) {
  EXPECT_EQ(compute_winsor_limits(Vector::LinSpaced(50, 1, 50)), Limits(-kInfinity, kInfinity));
}

TEST(Winsorization, StopsOnceTailsAreLight) {
  Vector values = Vector::LinSpaced(50, 1, 50);
  values.tail(2) << 900, 5000;
  EXPECT_EQ(compute_winsor_limits(values), Limits(-kInfinity, 48));
  EXPECT_EQ(compute_winsor_limits(-values), Limits(-48, kInfinity));
}

TEST(Winsorization, ChangesAtMostFiveValues) {
  Vector values = Vector::LinSpaced(200, 1, 200);
  values.tail(7) << 1e4, 2e4, 3e4, 4e4, 5e4, 6e4, 7e4;
  const auto [lower_limit, upper_limit] = compute_winsor_limits(values);
  EXPECT_EQ(upper_limit, 2e4);
  EXPECT_EQ(clamp_values(lower_limit, upper_limit, values), 5);
}

TEST(Winsorization, SetsNoLimitThatChangesNoValue) {
  Vector values = Vector::Zero(100);
  values.tail(2) << 1, 1;
  EXPECT_EQ(compute_winsor_limits(values), Limits(-kInfinity, kInfinity));
}

TEST(Winsorization, StopsBeforeVariableBecomesConstant) {
  Vector values = Vector::Zero(100);
  values.tail(2) << 1, 3;
  EXPECT_EQ(compute_winsor_limits(values), Limits(-kInfinity, 1));
}

void expect_scaled_values(const Vector& values, const IndexNode& variable, IndexScaling scaling,
                          IndexAggregation aggregation, const Vector& expected, Index expected_clamped_count) {
  IndexTree tree{.nodes = {variable, IndexNode{.aggregation = aggregation}}, .indicator_count = 1};
  tree.nodes[0].parent = 1;
  tree.nodes[0].scaling = scaling;
  Vector scaled_values(values.size());
  EXPECT_EQ(NodeScaler(tree, 0).scale_values(variable.statistics, values, scaled_values), expected_clamped_count);
  EXPECT_EQ(scaled_values, expected);
}

TEST(VariableScaling, InterpolatesAndClampsPercentiles) {
  IndexNode variable{.statistics = {.min = 10, .max = 40, .base_values = {10, 20, 20, 20, 40}}};
  const Vector values{{20, 15, 35, 10, 40, -5, 99}};
  expect_scaled_values(values, variable, IndexScaling::kPercentile, IndexAggregation::kMean,
                       Vector{{50, 30, 80, 10, 90, 10, 90}}, 2);
  variable.inverted = true;
  expect_scaled_values(values, variable, IndexScaling::kPercentile, IndexAggregation::kMean,
                       Vector{{50, 70, 20, 90, 10, 90, 10}}, 2);
}

/// All of `values_` lie outside the base layer's range.
class LinearScaling : public ::testing::Test {
 protected:
  const IndexNode variable_{.statistics = {.mean = 15, .sd = 5, .min = 10, .max = 20}};
  const Vector values_{{-10, 22.5, 40}};
};

TEST_F(LinearScaling, ExtrapolatesZScores) {
  expect_scaled_values(values_, variable_, IndexScaling::kZScore, IndexAggregation::kMean, Vector{{-5, 1.5, 5}}, 0);
}

TEST_F(LinearScaling, ExtrapolatesMinMaxForArithmeticMean) {
  expect_scaled_values(values_, variable_, IndexScaling::kMinMax, IndexAggregation::kMean, Vector{{-200, 125, 300}}, 0);
}

TEST_F(LinearScaling, ClampsMinMaxAtOneForGeometricMean) {
  expect_scaled_values(values_, variable_, IndexScaling::kMinMax, IndexAggregation::kGeometric,
                       Vector{{1, 124.75, 298}}, 1);
}

TEST_F(LinearScaling, ClampsAmpiAtBothEnds) {
  expect_scaled_values(values_, variable_, IndexScaling::kAmpi, IndexAggregation::kAmpi, Vector{{40, 145, 160}}, 2);
}

}  // namespace
}  // namespace indicarta::testing
