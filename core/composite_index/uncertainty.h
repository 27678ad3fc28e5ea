#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/composite_index/scenario_sampler.h"

namespace indicarta {

/// Every member has one element per unit.
struct RankUncertainty {
  /// The bounds of the 90% rank interval: of S simulated ranks, the ⌈S / 20⌉-th smallest and the ⌈S / 20⌉-th largest.
  std::vector<int> rank_low;
  std::vector<int> rank_high;
  /// The shares of simulations in which the unit is in the highest and in the lowest class. Each simulation computes
  /// its own class breaks.
  Vector p_top;
  Vector p_bottom;
};

/// Estimates the uncertainty of the ranks by a Monte Carlo simulation.
///
/// Every simulation ranks every unit exactly. Memory is a few hundred bytes per unit, and grows only with the square
/// root of the simulation count. The result does not depend on the thread count. Throws InputError or Cancelled.
[[nodiscard]] RankUncertainty simulate_rank_uncertainty(const ScenarioSampler& sampler,
                                                        const Execution& execution = {});

}  // namespace indicarta
