#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/composite_index/composite_index.h"

namespace indicarta {

/// Returns the standardized Cronbach's alpha. It is missing for one variable, or if the variables' sum is constant.
[[nodiscard]] double compute_cronbach_alpha(const Matrix& correlations);

/// Returns the Kaiser-Meyer-Olkin measure of sampling adequacy. It is missing if the variables are collinear or
/// uncorrelated.
[[nodiscard]] double compute_kmo(const Matrix& correlations);

/// The effect of omitting one variable. All members are missing if the other variables all have weight 0.
struct OmissionEffect {
  /// The mean and the maximum of the absolute changes of rank.
  double mean_rank_shift = kMissing;
  double max_rank_shift = kMissing;
  /// The share of units whose class changes, with the class breaks computed again.
  double reclassified_share = kMissing;
};

/// Omits each indicator in turn. Its weight is redistributed proportionally among its siblings or, if it has none,
/// among those of its parent. `units` is the argument of the fit.
[[nodiscard]] std::vector<OmissionEffect> compute_omission_effects(const CompositeIndexModel& model,
                                                                   const IndexScores& scores, const IndexUnits& units,
                                                                   const Execution& execution = {});

/// Counts the units at which AMPI is not monotonic: its derivative in one of their scaled values is negative, because
/// the penalty changes faster than the mean. Returns 0 for an index without AMPI.
[[nodiscard]] Index count_ampi_reversals(const CompositeIndexModel& model, const IndexScores& scores);

}  // namespace indicarta
