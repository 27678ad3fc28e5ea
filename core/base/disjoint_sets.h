#pragma once

#include <vector>

#include "core/base/partition.h"

namespace indicarta {

/// A union-find structure over the items 0 … `item_count` - 1. Each set is identified by its root, one of its items.
class DisjointSets {
 public:
  explicit DisjointSets(Index item_count) : parents_(make_index_range(item_count)) {}

  /// Returns the root of the set that contains `item`. It shortens the path to the root by path halving.
  int find_root(int item) {
    while (parents_[item] != item) {
      const int grandparent = parents_[parents_[item]];
      parents_[item] = grandparent;
      item = grandparent;
    }
    return item;
  }
  /// Merges the set of `source_root` into that of `target_root`, which remains the root. Both must be roots.
  void merge_sets(int target_root, int source_root) { parents_[source_root] = target_root; }

 private:
  std::vector<int> parents_;
};

}  // namespace indicarta
