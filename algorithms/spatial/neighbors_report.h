#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"
#include "core/neighbors/graph.h"

namespace indicarta {

struct GraphStatistics {
  Partition components;
  /// The number of neighbors of each unit.
  Vector degrees;
  /// The number of unordered pairs that are linked in either direction.
  Index pair_count = 0;
  Index island_count = 0;
};

[[nodiscard]] GraphStatistics compute_graph_statistics(const Graph& graph);

/// Returns the paragraphs of AlgorithmResult::summary.
[[nodiscard]] std::vector<std::string> summarize_graph(const GraphStatistics& statistics);
/// Returns the classes of the number of neighbors that occur, with islands in red.
[[nodiscard]] Legend make_degree_legend(const GraphStatistics& statistics);
[[nodiscard]] std::vector<report::Section> make_graph_sections(const RunContext& context, const Dataset& dataset,
                                                               const GraphStatistics& statistics);

}  // namespace indicarta
