#pragma once

#include "core/gwpca/gwpca_types.h"
#include "core/gwpca/training_set.h"

namespace indicarta::gwpca {

/// Selects the bandwidth from `min_bandwidth` on that minimizes the leave-one-out error for `component_count`
/// components. gwpca.h says which search runs when. The curve also has the errors for other numbers of components.
///
/// `training_set.far_field` must be in kExact mode. The search changes it temporarily.
[[nodiscard]] BandwidthCurve search_bandwidths(TrainingSet& training_set, double min_bandwidth, int component_count,
                                               Index max_exact_unit_count, const Execution& execution);

/// Returns the index of the minimum of `errors`. Among errors that differ only by rounding, it returns the last, which
/// belongs to the widest bandwidth. `error_scale` is that of TrainingSet::compute_error_scale().
[[nodiscard]] Index find_min_error_index(const Vector& errors, double error_scale);

}  // namespace indicarta::gwpca
