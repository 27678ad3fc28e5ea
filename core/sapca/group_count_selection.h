#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/sapca/group_count_scores.h"

namespace indicarta::sapca {

/// Returns the group count above 1 with the largest Krzanowski-Lai index.
[[nodiscard]] int select_by_krzanowski_lai(std::span<const GroupCandidate> candidates);

/// Returns the group counts that are worth a full search, in order of preference. `scores` must have held-out scores.
///
/// A count at which the held-out share peaks or levels off comes first, provided that the folds agree on its regimes.
/// Most real layers have none, since each further regime captures more of their local means. Their counts are in
/// ascending order: a rule that compared their similar gains would change its answer with a few rows.
[[nodiscard]] std::vector<int> rank_group_counts(const GroupCountScores& scores);

/// Returns the regimes for the first of rank_group_counts() that passes validation, or nothing if none does. It sets
/// the `stability` of each candidate that it validates. The result does not depend on SapcaOptions::seed.
[[nodiscard]] std::optional<RegimeFit> select_stable_regimes(const RegimeFitter& fitter, GroupCountScores& scores,
                                                             const Execution& execution);

}  // namespace indicarta::sapca
