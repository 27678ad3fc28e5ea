#pragma once

#include "core/base/execution.h"
#include "core/sapca/sapca_types.h"
#include "core/sapca/search/elite_pool.h"

namespace indicarta::sapca {

/// Repeats the search on each of kSubsampleCount subsamples, and compares the results with `partition`. It sets
/// `stability`, `label_probabilities` and `subsample_fits` of `validation`. The parameters of `pool` must satisfy
/// can_cross_validate().
///
/// Each search starts from the members of `pool`, which are optima for all units, and from new labels. A search from
/// new labels alone would often miss the subsample's best optimum, and so understate the stability.
void fit_subsamples(RegimeValidation& validation, const Partition& partition, const ElitePool& pool,
                    const Execution& execution);

}  // namespace indicarta::sapca
