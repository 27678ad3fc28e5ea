#pragma once

#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/sapca/weighted_graph.h"

namespace indicarta::sapca {

/// A partition of the units into blocks of neighbors. A search on blocks is faster than one on the units, and
/// has fewer local minima.
struct Coarsening {
  /// Makes `block_count` compact blocks, at most one for each unit. `seed` shifts their centers.
  Coarsening(const WeightedGraph& unit_graph, int block_count, Seed seed);
  /// Makes connected blocks of units with similar rows of `features`, by Ward's linkage. There are `block_count` of
  /// them, or one for each connected component if that is more. Unlike compact blocks, they can follow thin or
  /// scattered groups, and they leave outliers on their own.
  Coarsening(const WeightedGraph& unit_graph, const RowMatrix& features, int block_count, const Execution& execution);

  /// Returns labels for the blocks, each of which takes the most frequent label of its units.
  [[nodiscard]] std::vector<int> restrict_labels(std::span<const int> unit_labels) const;
  /// Returns labels for the units, each of which takes the label of its block.
  [[nodiscard]] std::vector<int> prolong_labels(std::span<const int> block_labels) const;

  /// The block of each unit.
  Partition blocks;
  /// The graph whose nodes are the blocks.
  WeightedGraph graph;
};

/// Returns `requested_count`, reduced until the blocks' moments fit in about 32 MB. However, the result allows several
/// blocks for each group, and it never exceeds `unit_count`.
[[nodiscard]] int clamp_block_count(double requested_count, int unit_count, Index variable_count, int group_count);

}  // namespace indicarta::sapca
