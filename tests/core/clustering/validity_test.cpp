#include "core/clustering/validity.h"

#include "tests/core/clustering/fixtures.h"

namespace indicarta::testing {
namespace {

/// There is a cluster of three units, a singleton and an unassigned unit. Among the assigned units, variable 0 varies
/// only between clusters, variable 1 is constant, and variable 2 is ordinary.
class ValidityEdgeCases : public ::testing::Test {
 protected:
  const RowMatrix points_{{0.1, 0.7, 1}, {0.1, 0.7, 2}, {0.1, 0.7, 3}, {0.3, 0.7, 4}, {9, 9, 9}};
  const Partition partition_{.labels = {0, 0, 0, 1, Partition::kNone}, .group_count = 2};
  const ClusterAnova anova_ = compute_cluster_anova(points_, partition_);
};

TEST_F(ValidityEdgeCases, FIsInfiniteWithoutWithinClusterVariance) {
  EXPECT_TRUE(std::isinf(anova_.compute_row(0).f_statistic));
  EXPECT_EQ(anova_.compute_row(0).p_value, 0);
}

TEST_F(ValidityEdgeCases, ConstantVariableHasNoPValueAndRanksLast) {
  EXPECT_TRUE(std::isnan(anova_.compute_row(1).p_value));
  EXPECT_THAT(anova_.rank_variables(), ::testing::ElementsAre(0, 2, 1));
}

TEST_F(ValidityEdgeCases, FExcludesUnassignedUnit) { EXPECT_DOUBLE_EQ(anova_.compute_row(2).f_statistic, 3); }

TEST_F(ValidityEdgeCases, UnassignedUnitHasNoDistanceToCenter) {
  EXPECT_EQ(max_abs_difference(compute_distances_to_centers(points_, partition_), make_column({1, 0, 1, 0, kMissing})),
            0);
}

TEST_F(ValidityEdgeCases, SingletonHasSilhouetteWidthZero) {
  // The widths are (3 - 1.5) / 3, (2 - 1) / 2, (1 - 1.5) / 1.5, and 0 for the singleton.
  EXPECT_NEAR(compute_mean_silhouette(points_.col(2), partition_, 1), (0.5 + 0.5 - 1.0 / 3) / 4, 1e-15);
}

TEST_F(ValidityEdgeCases, CalinskiHarabaszIsMissingForOneCluster) {
  const Partition one_cluster{.labels = {0, 0, 0, 0, 0}, .group_count = 1};
  EXPECT_TRUE(std::isnan(compute_cluster_anova(points_, one_cluster).compute_calinski_harabasz()));
}

TEST_F(ValidityEdgeCases, FIsMissingIfAllClustersAreSingletons) {
  const Partition singletons{.labels = make_index_range(5), .group_count = 5};
  EXPECT_TRUE(std::isnan(compute_cluster_anova(points_, singletons).compute_row(0).f_statistic));
}

TEST(Silhouette, SampleEstimateIsAccurateOnSortedRows) {
  // The points are evenly spaced on [0, 1] and split at 0.2, so the mean distances a and b have a closed form.
  constexpr Index kUnitCount = 50'000;
  const RowMatrix points = Vector::LinSpaced(kUnitCount, 0, 1);
  Partition partition{.group_count = 2};
  double expected_silhouette = 0;
  for (const double x : points.col(0)) {
    const auto [lower, upper, other_mean] = x < 0.2 ? std::array{0.0, 0.2, 0.6} : std::array{0.2, 1.0, 0.1};
    const double a = ((x - lower) * (x - lower) + (upper - x) * (upper - x)) / (2 * (upper - lower));
    const double b = std::abs(x - other_mean);
    expected_silhouette += (b - a) / std::max(a, b) / kUnitCount;
    partition.labels.push_back(x < 0.2 ? 1 : 0);
  }
  EXPECT_NEAR(compute_mean_silhouette(points, partition, 1), expected_silhouette, 0.02);
}

}  // namespace
}  // namespace indicarta::testing
