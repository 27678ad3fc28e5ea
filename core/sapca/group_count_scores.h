#pragma once

#include <vector>

#include "core/sapca/regime_fitter.h"

namespace indicarta::sapca {

/// The scores of the group counts 1, 2, …, from quick searches with a common number of components.
struct GroupCountScores {
  std::vector<GroupCandidate> candidates;
  /// The standard error of the difference of the held-out shares of each pair of candidates. It is empty without them.
  Matrix standard_errors;
};

/// Scores the group counts up to SapcaOptions::max_group_count, as far as the number of units allows. The held-out
/// scores are computed only for GroupCriterion::kHeldOut. Throws InputError if the Krzanowski-Lai criterion has too few
/// counts to compare.
[[nodiscard]] GroupCountScores score_group_counts(const RegimeFitter& fitter, const Execution& execution);

}  // namespace indicarta::sapca
