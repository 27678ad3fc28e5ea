#pragma once

#include <string>
#include <vector>

#include "algorithms/composite_index/index_outputs.h"

/// Reports the uncertainty and the sensitivity of a newly fitted composite index.
namespace indicarta {

/// Returns one paragraph each on imputation, rank uncertainty and sensitivity, where they apply.
[[nodiscard]] std::vector<std::string> summarize_index_robustness(const ScoredIndex& index);

/// Returns a section with the rank intervals, the units near the cutoff of the highest class, and any Sobol indices.
/// `index.simulations` must be present.
[[nodiscard]] report::Section make_index_uncertainty_section(const RunContext& context, const ScoredIndex& index);

/// Returns a section with the rank changes that result from omitting each indicator.
[[nodiscard]] report::Section make_index_omission_section(const ScoredIndex& index, const Execution& execution);

}  // namespace indicarta
