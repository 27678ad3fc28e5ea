#include "core/clustering/kmeans/kmeans.h"

#include <format>

#include "core/clustering/distinct_rows.h"
#include "core/clustering/validity.h"
#include "tests/core/clustering/fixtures.h"

namespace indicarta::testing {
namespace {

using enum KMeansMethod;
using ::testing::ElementsAre;

/// Expects fit_kmeans() to reject `options` on four rows, of which two are distinct.
void expect_invalid_options(const KMeansOptions& options, auto expected_code, const std::string& expected_text) {
  expect_input_error([&] { return fit_kmeans(make_column({1, 1, 2, 2}), options); }, expected_code, expected_text);
}

TEST(KMeans, HartiganImprovesFixedPointOfForgy) {
  // 4 is nearer to its own mean, 2, than to 7. Moving it saves 2/1 * 4 = 8, and adds 1/2 * 9.
  const RowMatrix points = make_column({0, 4, 7});
  const RowMatrix centers = make_column({2, 7});
  EXPECT_DOUBLE_EQ(fit_kmeans_from_centers(points, centers, {.method = kForgy}).wss, 8);
  EXPECT_DOUBLE_EQ(fit_kmeans_from_centers(points, centers, {.method = kHartigan}).wss, 4.5);
}

TEST(KMeans, JanceyMovesCentersBeyondMeans) {
  // From the centers 0 and 5, the means are 1 and 7. Forgy's boundary is then at 4. Jancey's centers are 2 and 9, which
  // puts the boundary at 5.5.
  const RowMatrix points = make_column({0, 2, 5, 9});
  const RowMatrix centers = make_column({0, 5});
  EXPECT_EQ(fit_kmeans_from_centers(points, centers, {.method = kForgy}).centers, make_column({1, 7}));
  const KMeansResult result =
      fit_kmeans_from_centers(points, centers, {.method = kJancey, .max_iterations = 2, .alpha = 2});
  EXPECT_LT(max_abs_difference(result.centers, make_column({7.0 / 3, 9})), 1e-15);
  EXPECT_FALSE(result.converged);
}

TEST(KMeans, WishartDissolvesSmallClusterAndReassignsResidue) {
  // Initially 3 is too far from the center 0, and 20 is a singleton. The mean then moves to 1, which puts 3 exactly at
  // the radius.
  const KMeansResult result = fit_kmeans_from_centers(make_column({0, 1, 2, 3, 9, 20}), make_column({0, 20}),
                                                      {.method = kWishart, .radius = 2, .min_cluster_size = 2});
  EXPECT_THAT(result.partition.labels, ElementsAre(0, 0, 0, 0, Partition::kNone, Partition::kNone));
  EXPECT_DOUBLE_EQ(result.wss, 5);
}

TEST(KMeans, WishartCanDissolveEveryCluster) {
  const KMeansResult result =
      fit_kmeans(make_column({0, 1, 2, 3, 9, 20}), {.method = kWishart, .radius = 2, .min_cluster_size = 5});
  EXPECT_EQ(result.partition.group_count, 0);
}

TEST(KMeans, HartiganFillsInitiallyEmptyCluster) {
  const RowMatrix points = make_column({0.1, 0.1, 0.1, 5, 6});
  const RowMatrix centers = make_column({0, 5, 100});
  EXPECT_EQ(fit_kmeans_from_centers(points, centers, {.method = kForgy}).partition.group_count, 2);
  EXPECT_THAT(fit_kmeans_from_centers(points, centers, {.method = kHartigan}).partition.labels,
              ElementsAre(0, 0, 0, 1, 2));
}

TEST(KMeans, ConvergedRunHasNoImprovingMove) {
  for (const Distribution distribution : kAllDistributions) {
    for (const auto& [row_count, cluster_count] : {std::pair(9, 1), {30, 3}, {200, 12}, {35'000, 4}}) {
      SCOPED_TRACE(std::format("distribution {}, {} rows", std::to_underlying(distribution), row_count));
      const Seed seed = distribution == Distribution::kLattice ? 1 : row_count;
      const RowMatrix points = make_random_points(distribution, row_count, 3, seed);
      const double total_ss = (points.rowwise() - points.colwise().mean().eval()).squaredNorm();
      for (const KMeansMethod method : {kHartigan, kForgy}) {
        const KMeansResult result =
            fit_kmeans(points, {.cluster_count = cluster_count, .method = method, .start_count = 2});
        EXPECT_TRUE(result.converged);
        EXPECT_EQ(result.partition.group_count, cluster_count);
        EXPECT_LT(compute_max_move_gain(points, result.partition, result.centers, method == kHartigan), 1e-9);
        const double between_ss = compute_cluster_anova(points, result.partition).between_ss.sum();
        EXPECT_NEAR((result.wss + between_ss) / total_ss, 1, 1e-12);
      }
    }
  }
}

TEST(KMeans, BoundaryRefinementConvergesOnUnclusteredData) {
  const RowMatrix points = make_normal_matrix(80'000, 6, 3);
  const KMeansResult result = fit_kmeans(points, {.cluster_count = 5, .start_count = 1});
  EXPECT_EQ(result.iteration_count, 1);
  EXPECT_LT(compute_max_move_gain(points, result.partition, result.centers, /*updates_means=*/true), 1e-9);
}

TEST(KMeans, ImportanceSamplingFindsSmallDistantCluster) {
  RowMatrix points = make_normal_matrix(150'000, 2, 1);
  for (const Index shifted_count : {50'000, 100'000}) points.col(0).tail(shifted_count).array() += 20;
  points.bottomRows(2).array() += 3000;
  const KMeansResult result = fit_kmeans(points, {.cluster_count = 4, .start_count = 4});
  EXPECT_THAT(result.partition.count_group_sizes(), ElementsAre(50'000, 50'000, 49'998, 2));
}

TEST(KMeans, SwapSearchEscapesLocalOptimaOfStarts) {
  // There are 100 spherical clusters on a grid. A random start usually puts two centers in one, and none in another.
  RowMatrix true_centers(100, 2);
  for (int k = 0; k < 100; ++k) true_centers.row(k) << 6 * (k % 10), 6 * std::floor(k / 10.0);
  const RowMatrix points = make_normal_matrix(2000, 2, 1) + true_centers.replicate(20, 1);
  const double best_wss = fit_kmeans_from_centers(points, true_centers, {}).wss;
  for (Seed seed = 1; seed <= 5; ++seed) {
    EXPECT_LT(fit_kmeans(points, {.cluster_count = 100, .start_count = 20, .seed = seed}).wss, best_wss * 1.01) << seed;
  }
}

TEST(KMeans, FindsDistinctRowThatSampleOmits) {
  RowMatrix points = make_random_points(Distribution::kLattice, 60'000, 1, 1) * 0.1;
  points(7, 0) = 0.11;
  EXPECT_EQ(fit_kmeans(points, {.cluster_count = 5, .start_count = 2}).wss, 0);
}

TEST(KMeans, IsIndependentOfThreadCount) {
  for (const Index row_count : {500, 34'000}) {
    const RowMatrix points = make_random_points(Distribution::kDistantClusters, row_count, 3, 2);
    for (const KMeansMethod method : {kHartigan, kForgy, kJancey, kWishart}) {
      const KMeansOptions options{.cluster_count = 4, .method = method, .start_count = 4};
      const KMeansResult serial_result = fit_kmeans(points, options);
      const KMeansResult parallel_result = fit_kmeans(points, options, Execution(3));
      EXPECT_EQ(serial_result.partition, parallel_result.partition);
      EXPECT_EQ(serial_result.wss, parallel_result.wss);
    }
  }
}

TEST(KMeans, ThrowsOnTooFewDistinctRows) {
  expect_invalid_options({.cluster_count = 3}, ClusteringErrorCode::kTooFewDistinctRows, "only 2");
}

TEST(KMeans, ThrowsOnInvalidClusterCount) {
  expect_invalid_options({.cluster_count = 0}, ClusteringErrorCode::kInvalidClusterCount, "got 0");
}

TEST(KMeans, ThrowsOnInvalidStartCount) {
  expect_invalid_options({.start_count = 0}, KMeansErrorCode::kInvalidStartCount, "got 0");
}

TEST(KMeans, ThrowsOnInvalidMaxIterations) {
  expect_invalid_options({.max_iterations = 0}, KMeansErrorCode::kInvalidMaxIterations, "got 0");
}

TEST(KMeans, ThrowsOnInvalidAlpha) {
  expect_invalid_options({.method = kJancey, .alpha = 0}, KMeansErrorCode::kInvalidAlpha, "got 0");
}

TEST(KMeans, ThrowsOnInvalidRadius) {
  expect_invalid_options({.method = kWishart, .radius = 0}, KMeansErrorCode::kInvalidRadius, "got 0");
}

TEST(KMeans, ThrowsOnExcessiveCost) {
  expect_input_error([] { return fit_kmeans(make_normal_matrix(50'000, 2, 1), {.cluster_count = 20'000}); },
                     KMeansErrorCode::kFitTooExpensive, "hours");
}

TEST(KMeans, ThrowsOnCancellation) {
  EXPECT_THROW(std::ignore = fit_kmeans(make_normal_matrix(500, 2, 1), {}, make_cancelling_execution(0.3)), Cancelled);
}

TEST(KMeansSeries, EqualsSingleFitsUpToDistinctRowCount) {
  const RowMatrix points = make_random_points(Distribution::kLattice, 200, 1, 1);
  const auto series = fit_kmeans_series(points, 9, {.seed = 4});
  ASSERT_EQ(series.size(), 3);
  EXPECT_EQ(series[1].partition, fit_kmeans(points, {.cluster_count = 3, .seed = 4}).partition);
}

TEST(KMeansSeries, ThrowsOnExcessiveCost) {
  expect_input_error([] { return fit_kmeans_series(make_normal_matrix(9000, 9, 1), 50, {.start_count = 9000}); },
                     KMeansErrorCode::kSeriesTooExpensive, "2 to 50 clusters");
}

}  // namespace
}  // namespace indicarta::testing
