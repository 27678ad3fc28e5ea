#include "core/sapca/group_count_scores.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/sapca/search/quick_search.h"
#include "core/sapca/validation/cross_validation.h"
#include "core/sapca/validation/fold_splits.h"
#include "core/stats/krzanowski_lai.h"
#include "core/stats/rand_index.h"

namespace indicarta::sapca {
namespace {

/// The Krzanowski-Lai index of K groups needs the residuals of K - 1, K and K + 1 groups.
constexpr int kMinKrzanowskiLaiCount = 3;

/// Unless a minimum group size is given, the groups of the pilot search average at least this many times the smallest
/// valid size, so that their eigenvalues can be estimated. The value is empirical.
constexpr int kPilotGroupSizeFactor = 10;

/// Returns the parameters for 1, 2, … groups. They go one past `options.max_group_count` if the units allow it, since
/// the Krzanowski-Lai index of the last candidate needs that.
std::vector<EnergyParameters> make_candidate_parameters(const ParameterSelector& selector, const SapcaOptions& options,
                                                        const Execution& execution) {
  // A pilot search selects the number of components. It errs less with too many groups than with too few.
  const int size_factor = options.min_group_size ? 1 : kPilotGroupSizeFactor;
  const int max_pilot_count = selector.get_max_feasible_group_count(options.component_count.value_or(1)) / size_factor;
  const int pilot_group_count = std::clamp(max_pilot_count, 1, options.max_group_count);
  const int component_count = selector.select_component_count(pilot_group_count, execution);

  const int last_count = std::min(options.max_group_count + 1, selector.get_max_feasible_group_count(component_count));
  std::vector<EnergyParameters> parameter_sets;
  for (int group_count = 1; group_count <= last_count; ++group_count) {
    parameter_sets.push_back(selector.make_parameters(group_count, component_count));
  }
  return parameter_sets;
}

/// The results of a quick search of all units with each of several sets of parameters.
struct QuickFits {
  std::vector<double> residual_sums;
  std::vector<std::vector<int>> labels;
};

QuickFits run_quick_searches(const NodeSet& units, std::span<const EnergyParameters> parameter_sets,
                             const Execution& execution) {
  const Coarsening coarsening =
      QuickSearch::make_coarsening(units.get_graph(), units.get_variable_count(), parameter_sets.back().group_count);
  QuickSearch search(units, coarsening);
  QuickFits fits;
  fits.residual_sums.resize(parameter_sets.size());
  fits.labels.resize(parameter_sets.size());
  // In descending order, each search is warm-started from the previous one.
  for (Index k = std::ssize(parameter_sets) - 1; k >= 0; --k) {
    const Labeling labeling = search.find_labeling(parameter_sets[k], kValidationSeed, execution);
    fits.residual_sums[k] = labeling.get_residual_sum();
    fits.labels[k] = labeling.get_labels();
    execution.report_progress(1 - static_cast<double>(k) / static_cast<double>(parameter_sets.size()));
  }
  return fits;
}

/// Sets the held-out scores of the candidates of `scores`, and returns the quick searches with all `parameter_sets`.
QuickFits add_heldout_scores(GroupCountScores& scores, const NodeSet& units,
                             std::span<const EnergyParameters> parameter_sets, const Execution& execution) {
  const Index candidate_count = std::ssize(scores.candidates);
  const CrossValidation cross_validation(units);
  QuickFits quick_fits;
  const auto search_all_units = [&] {
    quick_fits = run_quick_searches(units, parameter_sets, execution.without_progress());
  };
  const auto fits = cross_validation.fit_folds(parameter_sets.first(candidate_count), search_all_units, execution);
  scores.standard_errors = Matrix::NullaryExpr(candidate_count, candidate_count, [&](Index i, Index j) {
    return cross_validation.compute_standard_error(fits[i], fits[j]);
  });
  for (Index k = 0; k < candidate_count; ++k) {
    scores.candidates[k].heldout_share = cross_validation.compute_share(fits[k]);
    if (k == 0) continue;
    double index_sum = 0;
    for (const std::vector<int>& labels : fits[k].fold_labels) {
      index_sum += compute_adjusted_rand_index(labels, quick_fits.labels[k]);
    }
    scores.candidates[k].fold_agreement = index_sum / static_cast<double>(fits[k].fold_labels.size());
  }
  return quick_fits;
}

}  // namespace

GroupCountScores score_group_counts(const RegimeFitter& fitter, const Execution& execution) {
  const NodeSet& units = fitter.get_units();
  const SapcaOptions& options = fitter.get_options();
  const auto parameter_sets = make_candidate_parameters(fitter.get_selector(), options, execution.without_progress());
  const int set_count = static_cast<int>(parameter_sets.size());
  const bool uses_folds = options.criterion == GroupCriterion::kHeldOut;
  if (!uses_folds && set_count < kMinKrzanowskiLaiCount) {
    throw InputError(SapcaErrorCode::kTooFewCandidates,
                     tr("The Krzanowski-Lai criterion compares at least %1 numbers of regimes, but these settings and "
                        "%2 usable rows allow only %3.",
                        kMinKrzanowskiLaiCount, units.size(), set_count));
  }
  int candidate_count = std::min(options.max_group_count, uses_folds ? set_count : set_count - 1);
  const int component_count = parameter_sets.front().component_count;
  while (uses_folds && candidate_count > 0 && !can_cross_validate(units.size(), candidate_count, component_count)) {
    --candidate_count;
  }

  GroupCountScores scores;
  scores.candidates.resize(std::max(candidate_count, 1));
  const QuickFits quick_fits = uses_folds && candidate_count > 0
                                   ? add_heldout_scores(scores, units, parameter_sets, execution)
                                   : run_quick_searches(units, parameter_sets, execution);
  const auto krzanowski_lai_indices = compute_krzanowski_lai(quick_fits.residual_sums, units.get_variable_count());
  for (int k = 0; k < std::ssize(scores.candidates); ++k) {
    scores.candidates[k].group_count = k + 1;
    scores.candidates[k].residual_sum = quick_fits.residual_sums[k];
    scores.candidates[k].krzanowski_lai_index = krzanowski_lai_indices[k];
  }
  return scores;
}

}  // namespace indicarta::sapca
