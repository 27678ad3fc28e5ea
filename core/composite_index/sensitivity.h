#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/composite_index/scenario_sampler.h"

namespace indicarta {

/// The Sobol indices of one factor: shares of the variance of the mean absolute rank shift. They are estimates, so they
/// may lie slightly outside [0, 1], and they are missing if the shift does not vary.
struct SobolIndices {
  UncertaintyFactor factor = UncertaintyFactor::kWeights;
  /// The share that the factor explains alone.
  double first_order = 0;
  /// The share in which it takes part, alone or with others.
  double total = 0;
};

/// Returns the indices of each of the sampler's k factors, by the estimators of Saltelli et al. (2010). It evaluates
/// k + 2 scenarios for each simulation. The result does not depend on the thread count.
[[nodiscard]] std::vector<SobolIndices> estimate_sobol_indices(const ScenarioSampler& sampler,
                                                               const Execution& execution = {});

}  // namespace indicarta
