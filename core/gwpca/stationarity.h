#pragma once

#include <vector>

#include "core/gwpca/gwpca_types.h"
#include "core/gwpca/training_set.h"

namespace indicarta::gwpca {

/// Runs the stationarity test with `simulation_count` random permutations.
///
/// The observed data and each permutation use the one of the ascending `bandwidths` that minimizes their leave-one-out
/// error for `component_count` components. For the significance level to be exact, neither argument may depend on which
/// unit is at which site.
[[nodiscard]] StationarityResult run_stationarity_test(const TrainingSet& training_set,
                                                       const std::vector<double>& bandwidths, int component_count,
                                                       int simulation_count, Seed seed, const Execution& execution);

}  // namespace indicarta::gwpca
