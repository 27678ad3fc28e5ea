#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"
#include "core/neighbors/neighbor_options.h"

/// Builds the neighbor graph of a dataset by options that come from the parameters or from a saved model.
namespace indicarta {

/// The ascending units of each period of a panel, which are linked only to each other. It is empty without periods.
using PeriodUnits = std::vector<std::vector<int>>;

struct GraphRequest {
  NeighborOptions options;
  PeriodUnits period_units;
  /// The field by which WEIGHTS_FILE is matched if UNIQUE_ID is not set. It may be empty.
  std::string default_id_field;
  /// Whether `options` come from a saved model, so that no parameter is a remedy.
  bool is_from_model = false;
};

/// Returns `options` with the distance of NeighborRule::kDistance and its unit, as a saved model stores them. They are
/// unchanged if `dataset` has no sites.
[[nodiscard]] NeighborOptions resolve_distance(const RunContext& context, const Dataset& dataset,
                                               NeighborOptions options, const PeriodUnits& period_units);

/// Builds the neighbor graph of a dataset that has geometry, and logs its islands and connected components. It reports
/// no progress. NeighborRule::kFile reads the parameters WEIGHTS_FILE and UNIQUE_ID.
[[nodiscard]] Graph build_neighbor_graph(RunContext& context, const Dataset& dataset, const GraphRequest& request);

}  // namespace indicarta
