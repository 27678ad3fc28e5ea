#pragma once

#include <algorithm>
#include <cmath>

#include "core/regions/node_graph.h"

namespace indicarta::regions {

/// The function that the search minimizes, and its constraint. It is the WSS, plus `cut_cost` for each link between two
/// regions, plus compute_size_cost() for each region.
struct Objective {
  double cut_cost = 0;
  double size_reward = 0;
  double singleton_cost = 0;
  /// The weight that each region must reach.
  Weight min_weight = 0;

  [[nodiscard]] double compute_size_cost(double size) const {
    return singleton_cost / size - size_reward * std::sqrt(size);
  }
};

/// Returns by how much `weight` is below `min_weight`.
[[nodiscard]] inline Weight compute_deficit(Weight weight, Weight min_weight) {
  return std::max<Weight>(min_weight - weight, 0);
}

/// Returns the objective for `region_count` regions of `units`, whose `means` must be centered.
[[nodiscard]] Objective make_objective(const NodeGraph& units, int region_count, double compactness, Weight min_weight,
                                       const Execution& execution);

/// Returns the value of `objective` for `regions`, without the sum of squares within the nodes of `graph`. It is
/// infinite if a region is below `objective.min_weight`.
[[nodiscard]] double evaluate_objective(const NodeGraph& graph, const Partition& regions, const Objective& objective,
                                        const Execution& execution);

}  // namespace indicarta::regions
