#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/sapca/search/labeling.h"

namespace indicarta::sapca {

/// Runs the simulated annealing of the SA-PCA paper's Appendix 1 on incremental moments, and returns the final labels.
///
/// It starts from random labels. Sweep c proposes one other label at random for each unit, and accepts it with the
/// probability min(1, exp(-ΔU / T)), where T = `initial_temperature` × `cooling_factor`^(c - 1). It rejects moves that
/// would take a group below the minimum size, and stops after a sweep that changes nothing.
[[nodiscard]] std::vector<int> run_annealing(const NodeSet& units, const EnergyParameters& parameters,
                                             double initial_temperature, double cooling_factor, Seed seed,
                                             const Execution& execution);

}  // namespace indicarta::sapca
