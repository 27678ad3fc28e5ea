#pragma once

#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/neighbors/graph.h"
#include "core/stats/pca.h"

namespace indicarta {

/// Assigns new units to the regimes that minimize SA-PCA's energy, with each regime's mean and loadings fixed.
///
/// `labels` holds the regime of each known unit, which is kept, and Partition::kNone for each new unit. New units may
/// be neighbors of each other, and one without neighbors is assigned by its fit alone. Only the means and the first
/// `component_count` loadings of `regimes` are read. Returns the regime of every unit.
[[nodiscard]] std::vector<int> assign_regimes(const RowMatrix& z, const Graph& graph,
                                              std::span<const PcaResult> regimes, int component_count,
                                              double spatial_weight, std::vector<int> labels,
                                              const Execution& execution = {});

}  // namespace indicarta
