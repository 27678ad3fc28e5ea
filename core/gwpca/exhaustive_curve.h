#pragma once

#include "core/gwpca/gwpca_types.h"
#include "core/gwpca/training_set.h"

namespace indicarta::gwpca {

/// Computes the leave-one-out errors of every adaptive bandwidth from `min_bandwidth` to n, for 1, 2, …,
/// `component_count` components, in O(n² m³) time. It does not set BandwidthCurve::selected_index.
[[nodiscard]] BandwidthCurve compute_exhaustive_curve(const TrainingSet& training_set, Index min_bandwidth,
                                                      Index component_count, const Execution& execution);

}  // namespace indicarta::gwpca
