#pragma once

#include "core/base/random.h"
#include "core/regions/objective.h"

namespace indicarta::regions {

/// Returns `region_count` connected regions of `graph` with a low value of `objective`.
///
/// `feasible_regions` are at least `region_count` connected regions that reach `objective.min_weight`. They are not
/// used if that is 0. `graph` must have no more connected components than `region_count`.
[[nodiscard]] Partition search_regions(const NodeGraph& graph, const Objective& objective, int region_count,
                                       const Partition& feasible_regions, double effort, Seed seed,
                                       const Execution& execution);

}  // namespace indicarta::regions
