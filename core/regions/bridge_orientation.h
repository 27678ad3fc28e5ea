#pragma once

#include <utility>
#include <vector>

#include "core/base/partition.h"
#include "core/regions/node_graph.h"

namespace indicarta::regions {

/// Swaps the ends of `bridges`, which form a forest over `parts`, so that each points toward the root of its tree.
/// Every other part is then the first end of exactly one bridge, which names it. The root is the part with the highest
/// total of the units' `weights`, or of those the one with the lowest label.
void orient_bridges(std::vector<std::pair<int, int>>& bridges, const Partition& parts,
                    const std::vector<Weight>& weights);

}  // namespace indicarta::regions
