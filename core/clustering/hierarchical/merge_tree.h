#pragma once

#include <vector>

#include "core/base/partition.h"

namespace indicarta {

/// The dendrogram of hierarchical clustering. Nodes 0 … `unit_count` - 1 are the leaves, which are the units, and node
/// `unit_count` + i is the cluster that `merges[i]` creates.
///
/// Merges are in the order in which they were made, which for some linkages is not the order of their heights. Under a
/// contiguity constraint the dendrogram can be a forest.
struct MergeTree {
  struct Merge {
    /// The two child nodes, with `left` < `right`.
    int left = 0;
    int right = 0;
    double height = 0;
    /// The number of units in the merged cluster.
    int size = 0;
    bool operator==(const Merge&) const = default;
  };

  int unit_count = 0;
  std::vector<Merge> merges;

  [[nodiscard]] int get_node_count() const { return unit_count + static_cast<int>(merges.size()); }
  /// Returns the number of trees in the forest, which is the minimum number of clusters of a cut.
  [[nodiscard]] int get_root_count() const { return unit_count - static_cast<int>(merges.size()); }
  [[nodiscard]] bool is_leaf(int node) const { return node < unit_count; }
  /// Returns the merge that created `node`, which must not be a leaf.
  [[nodiscard]] const Merge& get_merge(int node) const { return merges[node - unit_count]; }
  [[nodiscard]] int get_cluster_size(int node) const { return is_leaf(node) ? 1 : get_merge(node).size; }
  /// Appends the merge of two nodes, and returns the new node.
  int add_merge(int first_node, int second_node, double height);
  bool operator==(const MergeTree&) const = default;
};

/// Returns `tree` with its merges stably sorted in ascending order of height. It is for monotonic linkages: a merge
/// that rounding error put below one of its children is raised to that child's height.
[[nodiscard]] MergeTree sort_merges_by_height(MergeTree tree);

/// Returns the partition after the first `tree.unit_count` - `cluster_count` merges, numbered in descending order of
/// size. `cluster_count` must be in [`tree.get_root_count()`, `tree.unit_count`].
[[nodiscard]] Partition cut_tree(const MergeTree& tree, int cluster_count);

/// Returns the number of clusters before the merge, among the last 10 to 50, that exceeds all earlier heights the most,
/// and the lowest such number on a tie. If none does, it cuts before the last merge, or after it if its height is 0.
[[nodiscard]] int choose_cluster_count_by_height_gap(const MergeTree& tree);

}  // namespace indicarta
