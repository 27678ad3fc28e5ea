#pragma once

#include <span>
#include <string>

#include "algorithms/framework/run_context.h"
#include "core/neighbors/distance_band.h"
#include "core/neighbors/neighbor_options.h"

/// The messages that describe a neighbor graph. With `is_from_model`, they name no parameter as a remedy.
namespace indicarta {

/// Returns the names of the first few `units`, and the number of the others.
[[nodiscard]] std::string list_unit_names(const RunContext& context, std::span<const int> units);

void log_mean_degree(RunContext& context, const Graph& graph);
/// Logs the islands, and the other components except the largest.
void log_components(RunContext& context, const Partition& components);
/// Logs the pairs of units that were linked to join the components, from the longest link to the shortest.
void log_component_links(RunContext& context, const Dataset& dataset, std::vector<std::pair<int, int>> links);
/// Warns that `rule` gives most units no neighbor.
void warn_of_many_islands(RunContext& context, NeighborRule rule, bool is_from_model);

/// Returns a sentence that names the `remote` unit, which determines the automatic distance.
[[nodiscard]] std::string describe_automatic_distance(const RunContext& context, const Dataset& dataset,
                                                      const MostRemoteUnit& remote);
/// Logs that sentence, as a warning if the neighborhoods of `graph` are very large.
void log_automatic_distance(RunContext& context, const Dataset& dataset, const Graph& graph,
                            const MostRemoteUnit& remote, bool is_from_model);

}  // namespace indicarta
