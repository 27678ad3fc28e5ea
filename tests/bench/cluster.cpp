#include <algorithm>

#include "core/clustering/hierarchical/hierarchy.h"
#include "core/clustering/kmeans/kmeans.h"
#include "tests/bench/export.h"

using namespace indicarta;

/// Writes the `row_count` - 1 merge heights to `heights` in merge order, and returns the automatic number of clusters.
/// If `pair_count` is not 0, only clusters that are joined by one of `neighbor_pairs` may merge.
BENCH_EXPORT double compute_merge_heights(const double* values, std::int64_t row_count, std::int64_t column_count,
                                          std::int64_t linkage_index, const std::pair<int, int>* neighbor_pairs,
                                          std::int64_t pair_count, std::int64_t thread_count, double* heights) {
  const RowMatrix points = bench::make_matrix(values, row_count, column_count);
  const Execution execution(static_cast<int>(thread_count));
  const auto linkage = static_cast<Linkage>(linkage_index);
  MergeTree tree;
  if (pair_count == 0) {
    tree = build_hierarchy(points, linkage, execution);
  } else {
    const Graph graph = build_symmetric_graph(row_count, std::span(neighbor_pairs, pair_count));
    tree = build_contiguous_hierarchy(points, graph, linkage, execution);
  }
  std::ranges::transform(tree.merges, heights, &MergeTree::Merge::height);
  return choose_cluster_count_by_height_gap(tree);
}

/// Fits k-means, and returns the within-cluster sum of squares. A `start_count` of 0 selects the default.
BENCH_EXPORT double compute_kmeans_wss(const double* values, std::int64_t row_count, std::int64_t column_count,
                                       std::int64_t method_index, std::int64_t cluster_count, std::int64_t start_count,
                                       std::int64_t seed, std::int64_t thread_count) {
  const KMeansOptions options{.cluster_count = static_cast<int>(cluster_count),
                              .method = static_cast<KMeansMethod>(method_index),
                              .start_count = start_count > 0 ? std::optional<int>(start_count) : std::nullopt,
                              .seed = static_cast<Seed>(seed)};
  const RowMatrix points = bench::make_matrix(values, row_count, column_count);
  return fit_kmeans(points, options, Execution(static_cast<int>(thread_count))).wss;
}
