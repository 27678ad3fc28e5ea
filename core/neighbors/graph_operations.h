#pragma once

#include <span>
#include <utility>

#include "core/neighbors/graph.h"

namespace indicarta {

/// The memory to require for each link of a graph. The graph itself takes 4 bytes. The rest is an allowance for the
/// symmetric and weighted copies that the estimators make of it.
inline constexpr double kWorkingBytesPerLink = 40;

/// Links the first unit of each of `links` to the second, ignoring duplicates and self-loops.
[[nodiscard]] Graph build_directed_graph(Index unit_count, std::span<const std::pair<int, int>> links);
/// Returns `graph` with both directions of each of `pairs` added.
[[nodiscard]] Graph add_mutual_links(const Graph& graph, std::span<const std::pair<int, int>> pairs);
/// Returns the induced subgraph whose unit i is `units[i]` of `graph`. An element may be Partition::kNone, which gives
/// an island. The others must be distinct.
[[nodiscard]] Graph extract_subgraph(const Graph& graph, std::span<const int> units);

}  // namespace indicarta
