#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/regions/objective.h"

namespace indicarta::regions {

struct AnnealingSchedule {
  /// The initial temperature, relative to the median increase of the objective by a move.
  double relative_temperature = 0;
  int sweep_count = 0;
};

/// Improves `regions` by simulated annealing, in which a node moves to an adjacent region together with the fragments
/// that it would detach. Every region stays connected and non-empty.
///
/// If `penalties` is empty, no move takes a region below `objective.min_weight`. Otherwise it holds the cost of each
/// region's deficit per unit of weight, initially 0. These costs adapt during the call, and deficits may remain.
[[nodiscard]] Partition anneal_regions(const NodeGraph& graph, Partition regions, const Objective& objective,
                                       const AnnealingSchedule& schedule, std::span<double> penalties, Random& random,
                                       const Execution& execution);

}  // namespace indicarta::regions
