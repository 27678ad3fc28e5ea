#include "core/clustering/hierarchical/agglomeration.h"

#include <queue>

namespace indicarta::clustering {
namespace {

constexpr Index kSearchesPerTask = 16;
/// The share of the progress range that the initial searches take.
constexpr double kInitialSearchProgress = 0.1;

/// A cluster, and the nearest neighbor that it last found.
struct MergeCandidate {
  double height;
  int node;
  int neighbor;
  bool operator>(const MergeCandidate& other) const {
    return height != other.height ? height > other.height : node > other.node;
  }
};

}  // namespace

MergeTree agglomerate_clusters(ActiveClusters& clusters, int unit_count, const Execution& execution) {
  const auto find_candidate = [&](int node) {
    const NeighborCandidate nearest = clusters.find_nearest(node);
    return MergeCandidate{.height = nearest.cost, .node = node, .neighbor = nearest.node};
  };
  std::vector<MergeCandidate> initial_candidates(unit_count);
  const Execution search_execution = execution.with_progress_range(0, kInitialSearchProgress);
  search_execution.parallel_for_blocks(unit_count, kSearchesPerTask, [&](Index begin, Index end, int) {
    for (int unit = static_cast<int>(begin); unit < end; ++unit) initial_candidates[unit] = find_candidate(unit);
  });

  const Execution merge_execution = execution.with_progress_range(kInitialSearchProgress, 1);
  std::priority_queue queue(std::greater<>(), std::move(initial_candidates));
  std::vector<bool> is_merged(2 * unit_count);
  MergeTree tree{.unit_count = unit_count};
  while (!queue.empty()) {
    const MergeCandidate candidate = queue.top();
    queue.pop();
    if (is_merged[candidate.node] || candidate.neighbor == Partition::kNone) continue;
    if (is_merged[candidate.neighbor]) {
      queue.push(find_candidate(candidate.node));
    } else {
      const int merged_node = tree.add_merge(candidate.node, candidate.neighbor, candidate.height);
      is_merged[candidate.node] = true;
      is_merged[candidate.neighbor] = true;
      clusters.merge_clusters(candidate.node, candidate.neighbor, merged_node);
      queue.push(find_candidate(merged_node));
    }
    merge_execution.report_progress(static_cast<double>(tree.merges.size()) / unit_count);
  }
  return tree;
}

}  // namespace indicarta::clustering
