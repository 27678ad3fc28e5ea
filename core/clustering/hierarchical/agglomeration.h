#pragma once

#include "core/base/execution.h"
#include "core/clustering/hierarchical/merge_tree.h"
#include "core/clustering/hierarchical/neighbor_candidate.h"

namespace indicarta::clustering {

/// The clusters that have not been merged into another yet. Each is identified by its node in the MergeTree.
class ActiveClusters {
 public:
  virtual ~ActiveClusters() = default;

  /// Returns the cluster whose merge with `node` has the lowest height, with that height as the cost, or the default
  /// candidate if there is none. The search must cover all lower nodes with which `node` may merge, and may cover
  /// higher ones. It is called from several threads at once.
  [[nodiscard]] virtual NeighborCandidate find_nearest(int node) const = 0;
  /// Replaces `first_node` and `second_node` by their union, `merged_node`.
  virtual void merge_clusters(int first_node, int second_node, int merged_node) = 0;
};

/// Merges the pair of `clusters` with the lowest height until no pair may merge, and returns the tree.
///
/// A priority queue holds each cluster with the nearest neighbor that it last found. Every pair has been searched by
/// its higher node, so the top of the queue is a lower bound on the lowest height, and is the lowest pair if that
/// neighbor is still active. Otherwise the cluster searches again. This needs no property of the linkage, so it is
/// also correct for linkages whose heights can decrease (inversions).
[[nodiscard]] MergeTree agglomerate_clusters(ActiveClusters& clusters, int unit_count, const Execution& execution);

}  // namespace indicarta::clustering
