#pragma once

#include <optional>

#include "core/regions/objective.h"

namespace indicarta::regions {

/// The largest graph that is solved exactly, by dynamic programming over its subsets in O(3^n) time for each region.
inline constexpr int kMaxExactNodeCount = 12;

/// Returns the `region_count` connected regions that minimize `objective`, or nothing if no such regions reach
/// `objective.min_weight`. Each node of `graph` must be one unit.
[[nodiscard]] std::optional<Partition> find_optimal_regions(const NodeGraph& graph, const Objective& objective,
                                                            int region_count);

/// Returns the largest minimum of the regions' totals of `values` over all partitions of `graph` into `region_count`
/// connected regions. One such partition must exist.
[[nodiscard]] double maximize_min_total(const NodeGraph& graph, const Vector& values, int region_count);

}  // namespace indicarta::regions
