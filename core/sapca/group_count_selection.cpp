#include "core/sapca/group_count_selection.h"

#include <algorithm>
#include <cmath>

#include "core/sapca/validation/fold_splits.h"

namespace indicarta::sapca {
namespace {

// These constants are empirical. `./run bench study reproducibility` measures their effects.

/// The folds agree on a count's regimes above this GroupCandidate::fold_agreement. Planted regimes mostly exceed 0.95,
/// and more than two or three regimes of a real layer rarely reach 0.9.
constexpr double kMinFoldAgreement = 0.92;

/// The held-out share levels off at the first count that has this fraction of the best gain over global PCA, if that
/// count's own increment is kMinElbowRatio times the mean increment of the larger counts. Planted regimes in
/// autocorrelated data meet both conditions, and the smooth curves of real layers do not.
constexpr double kMinElbowGainFraction = 0.75;
constexpr double kMinElbowRatio = 5;

/// Counts up to this one get a full search even if the folds disagree, which their quick searches alone can cause.
/// Larger counts are rarely stable then, and take longer to search.
constexpr int kMaxUnscreenedGroupCount = 4;

/// The fraction of the remaining progress that each full search and its validation take.
constexpr double kAttemptProgress = 0.7;
/// The fraction of that which the search takes.
constexpr double kSearchProgress = 0.7;

Index find_best_candidate(std::span<const GroupCandidate> candidates) {
  return std::ranges::max_element(candidates, {}, &GroupCandidate::heldout_share) - candidates.begin();
}

/// Returns the smallest count whose held-out share is within one standard error of the best.
int find_peak_count(const GroupCountScores& scores) {
  const auto& candidates = scores.candidates;
  const Index best = find_best_candidate(candidates);
  Index k = 0;
  while (candidates[k].heldout_share + scores.standard_errors(k, best) < candidates[best].heldout_share) ++k;
  return candidates[k].group_count;
}

/// Returns the count at which the held-out share levels off, or 1 if there is none.
int find_elbow_count(std::span<const GroupCandidate> candidates) {
  const auto get_gain = [&](Index k) { return candidates[k].heldout_share - candidates.front().heldout_share; };
  const double best_gain = get_gain(find_best_candidate(candidates));
  const Index last = std::ssize(candidates) - 1;
  for (Index k = 1; k < last; ++k) {
    if (get_gain(k) < kMinElbowGainFraction * best_gain) continue;
    const double mean_later_increment = (best_gain - get_gain(k)) / static_cast<double>(last - k);
    return get_gain(k) - get_gain(k - 1) >= kMinElbowRatio * mean_later_increment ? candidates[k].group_count : 1;
  }
  return 1;
}

}  // namespace

int select_by_krzanowski_lai(std::span<const GroupCandidate> candidates) {
  const auto get_sort_key = [](const GroupCandidate& candidate) {
    return std::isnan(candidate.krzanowski_lai_index) ? -1 : candidate.krzanowski_lai_index;
  };
  return std::ranges::max_element(candidates.subspan(1), {}, get_sort_key)->group_count;
}

std::vector<int> rank_group_counts(const GroupCountScores& scores) {
  const auto& candidates = scores.candidates;
  std::vector<int> group_counts;
  if (candidates.size() < 2) return group_counts;
  const auto add_count = [&](int group_count, bool needs_agreement) {
    const GroupCandidate& candidate = candidates[group_count - 1];
    const bool is_promising = candidate.heldout_share > candidates.front().heldout_share &&
                              (!needs_agreement || candidate.fold_agreement >= kMinFoldAgreement);
    if (is_promising && !std::ranges::contains(group_counts, group_count)) group_counts.push_back(group_count);
  };
  // On few units the folds agree less. There the decline of the share after its peak shows that more groups overfit.
  const int peak_count = find_peak_count(scores);
  const double decline = candidates[peak_count - 1].heldout_share - candidates.back().heldout_share;
  add_count(peak_count, decline <= scores.standard_errors(peak_count - 1, std::ssize(candidates) - 1));
  add_count(find_elbow_count(candidates), /*needs_agreement=*/true);
  for (const GroupCandidate& candidate : candidates) {
    add_count(candidate.group_count, candidate.group_count > kMaxUnscreenedGroupCount);
  }
  return group_counts;
}

std::optional<RegimeFit> select_stable_regimes(const RegimeFitter& fitter, GroupCountScores& scores,
                                               const Execution& execution) {
  double progress = 0;
  for (const int group_count : rank_group_counts(scores)) {
    const Execution attempt = execution.with_progress_range(progress, std::lerp(progress, 1, kAttemptProgress));
    progress = std::lerp(progress, 1, kAttemptProgress);
    RegimeFit fit = fitter.find_regimes(fitter.select_parameters(group_count, attempt), SapcaMethod::kGraphCut,
                                        kValidationSeed, attempt.with_progress_range(0, kSearchProgress));
    fitter.validate_regimes(fit, attempt.with_progress_range(kSearchProgress, 1));
    if (fit.validation) scores.candidates[group_count - 1].stability = fit.validation->stability;
    if (fit.passes_validation()) return fit;
  }
  return std::nullopt;
}

}  // namespace indicarta::sapca
