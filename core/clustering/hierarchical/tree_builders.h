#pragma once

#include "core/base/execution.h"
#include "core/clustering/hierarchical/linkage.h"
#include "core/clustering/hierarchical/merge_tree.h"
#include "core/neighbors/graph.h"

/// The algorithms that implement hierarchy.h. They do not validate their input. Where a function takes
/// `multiplicities`, row i of `points` represents `multiplicities(i)` identical units, and is one leaf of the tree.
namespace indicarta::clustering {

/// Returns whether the heights of `linkage` follow from the center and the size of each cluster.
[[nodiscard]] constexpr bool is_center_linkage(Linkage linkage) {
  return linkage == Linkage::kWard || linkage == Linkage::kMedian || linkage == Linkage::kCentroid;
}

/// Returns whether `linkage` needs a distance matrix when there is no contiguity constraint.
[[nodiscard]] constexpr bool is_matrix_linkage(Linkage linkage) {
  return linkage == Linkage::kComplete || linkage == Linkage::kAverage || linkage == Linkage::kWeighted;
}

/// Returns the weight, from 0 to 1, of a cluster of `size` units in its union with a cluster of `other_size` units.
[[nodiscard]] constexpr double get_merge_weight(Linkage linkage, double size, double other_size) {
  return linkage == Linkage::kWeighted || linkage == Linkage::kMedian ? 0.5 : size / (size + other_size);
}

/// Builds the tree of Ward, median or centroid linkage, with a k-d tree of the cluster centers.
[[nodiscard]] MergeTree build_center_linkage_tree(const RowMatrix& points, const Eigen::ArrayXd& multiplicities,
                                                  Linkage linkage, const Execution& execution);

/// Builds the tree of complete, average or weighted linkage, with a partial distance matrix.
[[nodiscard]] MergeTree build_matrix_linkage_tree(const RowMatrix& points, const Eigen::ArrayXd& multiplicities,
                                                  Linkage linkage, const Execution& execution);
/// Returns an upper bound on the size of the distance matrix of build_matrix_linkage_tree().
[[nodiscard]] double estimate_matrix_linkage_bytes(Index row_count);

/// Builds the tree of single linkage from a minimum spanning tree.
[[nodiscard]] MergeTree build_single_linkage_tree(const RowMatrix& points, const Execution& execution);

/// Builds the tree of divisive analysis (DIANA), without a distance matrix.
[[nodiscard]] MergeTree build_divisive_tree(const RowMatrix& points, const Eigen::ArrayXd& multiplicities,
                                            const Execution& execution);

/// Builds the forest of any agglomerative linkage, in which only clusters that are adjacent in `graph` merge.
[[nodiscard]] MergeTree build_contiguous_linkage_tree(const RowMatrix& points, const Graph& graph, Linkage linkage,
                                                      const Execution& execution);

}  // namespace indicarta::clustering
