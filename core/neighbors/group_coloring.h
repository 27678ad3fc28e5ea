#pragma once

#include <vector>

#include "core/neighbors/graph.h"

namespace indicarta {

/// Returns a zero-based color for each group of `partition`, such that groups with a link between them differ. Every
/// unit must be in a group. The coloring is greedy in smallest-last order (Matula and Beck 1983), so it needs at most
/// six colors if the groups form a planar map.
[[nodiscard]] std::vector<int> color_groups(const Graph& graph, const Partition& partition);

}  // namespace indicarta
