#include "core/clustering/hierarchical/hierarchy.h"

#include <format>

#include "core/clustering/distinct_rows.h"
#include "core/clustering/validity.h"
#include "tests/core/clustering/fixtures.h"
#include "tests/core/clustering/hierarchy_oracles.h"

namespace indicarta::testing {
namespace {

using enum Linkage;

constexpr std::array kAgglomerativeLinkages = {kWard, kComplete, kAverage, kWeighted, kMedian, kCentroid, kSingle};
constexpr std::array kAllLinkages = {kWard, kComplete, kAverage, kWeighted, kMedian, kCentroid, kSingle, kDivisive};

/// Returns a grid graph of 12 columns without a random quarter of its edges, so it has islands.
Graph make_sparse_grid_graph(int unit_count, Seed seed) {
  constexpr int kColumnCount = 12;
  Random random(seed);
  std::vector<std::pair<int, int>> edges;
  for (int i = 1; i < unit_count; ++i) {
    if (i % kColumnCount != 0 && random.next_index(4) != 0) edges.emplace_back(i, i - 1);
    if (i >= kColumnCount && random.next_index(4) != 0) edges.emplace_back(i, i - kColumnCount);
  }
  return build_symmetric_graph(unit_count, edges);
}

Graph make_path_graph(int unit_count) {
  std::vector<std::pair<int, int>> edges;
  for (int i = 1; i < unit_count; ++i) edges.emplace_back(i - 1, i);
  return build_symmetric_graph(unit_count, edges);
}

Graph make_complete_graph(int unit_count) {
  std::vector<std::pair<int, int>> edges;
  for (int i = 0; i < unit_count; ++i) {
    for (int j = 0; j < i; ++j) edges.emplace_back(i, j);
  }
  return build_symmetric_graph(unit_count, edges);
}

/// Calls `check_case(linkage, points, distribution)` for every agglomerative linkage on random points of several
/// shapes.
void visit_random_cases(const auto& check_case) {
  for (const Linkage linkage : kAgglomerativeLinkages) {
    for (const Distribution distribution : kAllDistributions) {
      const int max_row_count = distribution == Distribution::kHeavyTailed ? 270 : 90;
      for (const auto& [row_count, column_count] :
           {std::pair(1, 2), {2, 1}, {3, 2}, {17, 1}, {48, 30}, {max_row_count, 4}}) {
        SCOPED_TRACE(std::format("linkage {}, distribution {}, {} rows", std::to_underlying(linkage),
                                 std::to_underlying(distribution), row_count));
        check_case(linkage, make_random_points(distribution, row_count, column_count, row_count), distribution);
      }
    }
  }
}

TEST(Hierarchy, MatchesLanceWilliamsRecurrence) {
  visit_random_cases([](Linkage linkage, const RowMatrix& points, Distribution) {
    expect_greedy_merges(build_hierarchy(points, linkage), points, linkage);
  });
}

TEST(Hierarchy, DivisiveMatchesNaiveDiana) {
  for (const Distribution distribution : kAllDistributions) {
    for (const int row_count : {1, 2, 3, 33, 150}) {
      SCOPED_TRACE(std::format("distribution {}, {} rows", std::to_underlying(distribution), row_count));
      // DIANA is not unique when distances are tied, so points with an extreme outlier replace the lattice.
      const bool has_outlier = distribution == Distribution::kLattice;
      RowMatrix points =
          make_random_points(has_outlier ? Distribution::kNormal : distribution, row_count, 4, row_count);
      if (has_outlier) points.row(0) *= 1e15;
      const std::vector<DianaSplit> expected_splits = compute_naive_diana(points);
      const MergeTree tree = build_hierarchy(points, kDivisive);
      ASSERT_EQ(tree.merges.size(), expected_splits.size());
      for (const auto& [merge, expected] : std::views::zip(tree.merges, expected_splits)) {
        ASSERT_NEAR(merge.height, expected.diameter, 1e-12 * expected.diameter);
        if (expected.diameter > 0) {
          ASSERT_EQ(merge.size, expected.size);
        }
      }
    }
  }
}

TEST(Hierarchy, KdTreeSearchIsExactBeyondSinglePrecision) {
  // In single precision, the shifted half would collapse into a few points, and so would all rows beside the outlier.
  RowMatrix points = make_normal_matrix(600, 3, 2);
  points.col(0).head(300).array() += 1e7;
  // Contiguous clustering uses no k-d tree, and on a complete graph it gives the unconstrained tree.
  const Graph graph = make_complete_graph(600);
  for (const double outlier : {1.0, 1e30}) {
    points(0, 1) = outlier;
    for (const Linkage linkage : {kWard, kCentroid, kSingle}) {
      const MergeTree tree = build_hierarchy(points, linkage);
      const MergeTree expected = build_contiguous_hierarchy(points, graph, linkage);
      for (int i = 0; i < 599; ++i) ASSERT_NEAR(tree.merges[i].height / expected.merges[i].height, 1, 1e-7) << i;
    }
  }
}

TEST(Hierarchy, TieBreakingIsIndependentOfRowOrder) {
  const RowMatrix points = make_random_points(Distribution::kLattice, 400, 4, 3);
  auto permutation = make_index_range(400);
  Random(1).shuffle(permutation);
  const RowMatrix permuted_points = points(permutation, Eigen::placeholders::all);
  for (const Linkage linkage : kAllLinkages) {
    const Partition partition = cut_tree(build_hierarchy(points, linkage), 9);
    Partition expected = partition;
    for (int i = 0; i < 400; ++i) expected.labels[i] = partition.labels[permutation[i]];
    EXPECT_EQ(cut_tree(build_hierarchy(permuted_points, linkage), 9), relabel_by_size(expected));
  }
}

TEST(Hierarchy, IsIndependentOfThreadCount) {
  const RowMatrix points = make_random_points(Distribution::kDistantClusters, 1500, 5, 8);
  for (const Linkage linkage : kAllLinkages) {
    EXPECT_EQ(build_hierarchy(points, linkage), build_hierarchy(points, linkage, Execution(3)));
  }
}

TEST(Hierarchy, WardHeightsSumToWithinClusterSumOfSquares) {
  const RowMatrix points = make_random_points(Distribution::kDuplicates, 12'000, 3, 5).array() + 1e6;
  const MergeTree tree = build_hierarchy(points, kWard);
  EXPECT_TRUE(std::ranges::is_sorted(tree.merges, {}, &MergeTree::Merge::height));
  double wss = 0;
  for (const auto& merge : std::span(tree.merges).first(12'000 - 7)) wss += merge.height * merge.height / 2;
  EXPECT_NEAR(wss / compute_cluster_anova(points, cut_tree(tree, 7)).within_ss.sum(), 1, 1e-9);
}

TEST(Hierarchy, WardIsGreedyOnNeighborChainsTiesAndHighDimensions) {
  const RowMatrix chain = Vector::LinSpaced(300, 1, 300).array().square();
  RowMatrix grid(300, 2);
  for (int i = 0; i < 300; ++i) grid.row(i) << 0.1 * (i % 20), 0.1 * std::floor(i / 20.0);
  for (const RowMatrix& points : {chain, grid, make_normal_matrix(300, 25, 1)}) {
    const MergeTree tree = build_hierarchy(points, kWard);
    expect_greedy_merges(tree, points, kWard);
    EXPECT_TRUE(std::ranges::is_sorted(tree.merges, {}, &MergeTree::Merge::height));
  }
}

TEST(Hierarchy, WardSearchesEveryLevelOfKdTree) {
  // In one dimension only adjacent clusters merge, so contiguous clustering on a path gives the same heights.
  constexpr int kRowCount = 70'000;
  Vector values = make_normal_matrix(kRowCount, 1, 1);
  std::ranges::sort(values);
  const MergeTree tree = build_hierarchy(values, kWard, Execution(2));
  const MergeTree expected = build_contiguous_hierarchy(values, make_path_graph(kRowCount), kWard);
  for (int i = 0; i < kRowCount - 1; ++i) ASSERT_NEAR(tree.merges[i].height, expected.merges[i].height, 1e-10) << i;
}

TEST(Hierarchy, MergesIdenticalRowsFirst) {
  // There are only 16 distinct rows. A distance matrix of all rows would take 20 GB.
  const RowMatrix points = make_random_points(Distribution::kLattice, 100'000, 2, 1);
  for (const Linkage linkage : {kAverage, kDivisive}) {
    EXPECT_EQ(compute_cluster_anova(points, cut_tree(build_hierarchy(points, linkage), 16)).within_ss.sum(), 0);
  }
}

TEST(Hierarchy, ThrowsOnTooManyRowsForLinkage) {
  const RowMatrix points = Vector::LinSpaced(600'000, 0, 1);
  for (const Linkage linkage : {kAverage, kDivisive}) {
    expect_input_error([&] { return build_hierarchy(points, linkage); }, HierarchyErrorCode::kLinkageTooExpensive,
                       "600000");
  }
}

TEST(Hierarchy, ThrowsOnTooManyRowsForWard) {
  const RowMatrix points = Vector::LinSpaced(1'000'001, 0, 1);
  expect_input_error([&] { return build_hierarchy(points, kWard); }, HierarchyErrorCode::kTooManyRows,
                     "at most 1000000 rows");
}

TEST(Hierarchy, ThrowsOnDistanceOverflow) {
  const RowMatrix points = make_normal_matrix(5, 2, 1) * 1e160;
  expect_input_error([&] { return build_hierarchy(points, kWard); }, ClusteringErrorCode::kDistanceOverflow,
                     "overflow");
}

TEST(Hierarchy, ThrowsOnCancellation) {
  const RowMatrix points = make_normal_matrix(600, 3, 1);
  for (const Linkage linkage : kAllLinkages) {
    EXPECT_THROW(std::ignore = build_hierarchy(points, linkage, make_cancelling_execution(0.5)), Cancelled);
  }
}

TEST(ContiguousHierarchy, MatchesLanceWilliamsRecurrenceWithOneTreePerComponent) {
  visit_random_cases([](Linkage linkage, const RowMatrix& points, Distribution distribution) {
    const Graph graph = make_sparse_grid_graph(static_cast<int>(points.rows()), std::to_underlying(distribution));
    const MergeTree forest = build_contiguous_hierarchy(points, graph, linkage);
    expect_greedy_merges(forest, points, linkage, &graph);
    EXPECT_EQ(cut_tree(forest, forest.get_root_count()), find_connected_components(graph));
  });
}

TEST(ContiguousHierarchy, WeightedLinkageDoesNotOverflowOnLongChain) {
  // The units join one cluster in turn, so the relative weights of the first ones are halved 1,200 times.
  const RowMatrix points = Vector::LinSpaced(1200, 1, 1200).array().cube();
  std::vector<std::pair<int, int>> edges;
  for (int i = 1; i < 1200; ++i) edges.emplace_back(std::max(i - 600, 0), i);
  const MergeTree tree = build_contiguous_hierarchy(points, build_symmetric_graph(1200, edges), kWeighted);
  double center = points(0, 0);
  for (int i = 1; i < 1200; ++i) {
    ASSERT_NEAR(tree.merges[i - 1].height, points(i, 0) - center, 1e-12 * points(i, 0)) << i;
    center = (center + points(i, 0)) / 2;
  }
}

TEST(ContiguousHierarchy, TreatsDirectedEdgesAsUndirected) {
  const RowMatrix points = make_normal_matrix(3, 2, 1);
  const Graph graph{.row_offsets = {0, 0, 1, 2}, .column_indices = {0, 1}};
  expect_greedy_merges(build_contiguous_hierarchy(points, graph, kAverage), points, kAverage, &graph);
}

TEST(ContiguousHierarchy, HeightOfLargeClustersUsesAllMemberPairs) {
  RowMatrix points = make_normal_matrix(1500, 3, 4);
  points.topRows(700).array() += 50;
  const Matrix distances = compute_distance_matrix(points).topRightCorner(700, 800);
  for (const auto& [linkage, expected_height] :
       {std::pair(kAverage, distances.mean()), {kComplete, distances.maxCoeff()}, {kSingle, distances.minCoeff()}}) {
    const MergeTree tree = build_contiguous_hierarchy(points, make_path_graph(1500), linkage, Execution(3));
    EXPECT_NEAR(tree.merges.back().height, expected_height, 1e-9);
  }
}

TEST(ContiguousHierarchy, IsIndependentOfThreadCount) {
  const RowMatrix points = make_random_points(Distribution::kDistantClusters, 1500, 5, 8);
  const Graph graph = make_sparse_grid_graph(1500, 2);
  for (const Linkage linkage : kAgglomerativeLinkages) {
    EXPECT_EQ(build_contiguous_hierarchy(points, graph, linkage),
              build_contiguous_hierarchy(points, graph, linkage, Execution(3)));
  }
}

TEST(ContiguousHierarchy, ThrowsOnDivisiveLinkage) {
  const RowMatrix points = make_normal_matrix(5, 2, 1);
  expect_input_error([&] { return build_contiguous_hierarchy(points, make_path_graph(5), kDivisive); },
                     HierarchyErrorCode::kDivisiveWithContiguity, "contiguity constraint");
}

TEST(ContiguousHierarchy, ThrowsOnCancellation) {
  const RowMatrix points = make_normal_matrix(600, 3, 1);
  const Graph graph = make_sparse_grid_graph(600, 1);
  EXPECT_THROW(std::ignore = build_contiguous_hierarchy(points, graph, kAverage, make_cancelling_execution(0.5)),
               Cancelled);
}

}  // namespace
}  // namespace indicarta::testing
