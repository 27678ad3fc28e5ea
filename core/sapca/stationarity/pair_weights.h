#pragma once

#include <optional>

#include "core/neighbors/graph.h"
#include "core/sapca/stationarity/spatial_blocks.h"

namespace indicarta::sapca {

/// Returns the symmetric weights of the pairs of `blocks`, or nothing if too few pairs can be compared.
///
/// Near pairs have positive weights and distant pairs negative ones, so that each row sums to 0. The weight is 0 for
/// coincident blocks and, if the variables are autocorrelated, for blocks that are close enough for their lag residuals
/// on `graph` to be dependent.
[[nodiscard]] std::optional<Matrix> compute_pair_weights(const SpatialBlocks& blocks, const Graph& graph,
                                                         Index variable_count, bool is_autocorrelated);

}  // namespace indicarta::sapca
