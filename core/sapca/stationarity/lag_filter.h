#pragma once

#include "core/base/execution.h"
#include "core/geometry/sites.h"
#include "core/neighbors/graph.h"

namespace indicarta::sapca {

/// Returns `graph` with one-way links to the nearest `sites` in place of the neighbors of each unit that has none, or
/// too many for a local lag. There must be at least 7 sites.
[[nodiscard]] Graph make_lag_graph(const Graph& graph, const Sites& sites, const Execution& execution);

/// Returns whether Moran's I is significant for a column of the z-scores `scores`, or summed over their principal
/// components. `graph` must have no islands.
[[nodiscard]] bool has_autocorrelation(const RowMatrix& scores, const Graph& graph, const Execution& execution);

/// Returns the residuals of a ridge regression of each column of the z-scores `scores` on the spatial lags of all
/// columns. If the values are nearly constant within areas, similar neighbors have more weight in a lag. `graph` must
/// have no islands.
[[nodiscard]] RowMatrix compute_lag_residuals(RowMatrix scores, const Graph& graph, const Execution& execution);

}  // namespace indicarta::sapca
