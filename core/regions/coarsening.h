#pragma once

#include <deque>

#include "core/base/random.h"
#include "core/regions/objective.h"

namespace indicarta::regions {

/// A stack of successively coarser graphs, built by a randomized, contiguity-constrained Ward linkage that merges many
/// pairs in each round. Its merge costs include the boundary term.
class Hierarchy {
 public:
  /// `objective` is that of `region_count` regions of `graph`, which is the finest level.
  Hierarchy(const NodeGraph& graph, const Objective& objective, int region_count, Random& random, Execution execution);

  [[nodiscard]] const NodeGraph& get_top_graph() const { return levels_.empty() ? graph_ : levels_.back().graph; }
  [[nodiscard]] int get_level_count() const { return static_cast<int>(levels_.size()) + 1; }

  /// Adds levels until the top graph has `node_count` nodes, or until nothing can merge. Only nodes with the same
  /// entry of `classes`, which has one for each node of the top graph, are merged.
  void coarsen_within(std::vector<Index> classes, int node_count);
  /// Like coarsen_within(), for a single class.
  void coarsen(int node_count);

  /// Returns the labels of the top graph, for `regions` of the finest one that no merge has crossed.
  [[nodiscard]] Partition restrict_regions(Partition regions) const;
  /// Removes the top level, and returns its `regions` as labels of the new top graph.
  [[nodiscard]] Partition pop_level(const Partition& regions);

 private:
  struct Level {
    /// The node of `graph` that contains each node of the level below.
    Partition groups;
    NodeGraph graph;
  };
  struct Merge {
    double cost = 0;
    int node = 0;
    int neighbor = 0;
  };

  /// Returns the cheapest merge of each node of the top graph that has one, in ascending order of cost.
  [[nodiscard]] std::vector<Merge> list_merges(std::span<const Index> classes);

  const NodeGraph& graph_;
  Objective objective_;
  int region_count_;
  Random& random_;
  Execution execution_;
  std::deque<Level> levels_;
};

}  // namespace indicarta::regions
