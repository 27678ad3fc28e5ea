#include "core/sapca/regime_fitter.h"

#include <array>

#include "core/sapca/search/annealing.h"
#include "core/sapca/search/multilevel_search.h"
#include "core/sapca/validation/cross_validation.h"
#include "core/sapca/validation/fold_splits.h"
#include "core/sapca/validation/subsample_fits.h"

namespace indicarta::sapca {
namespace {

/// The fraction of the validation's progress that the folds take. The subsamples take the rest.
constexpr double kFoldProgress = 0.3;

/// A group is small if it has less than this fraction of the units, or this multiple of the minimum size. A search for
/// more groups than there are regimes fills the surplus ones to about the minimum size with units that fit by chance.
constexpr double kSmallGroupFraction = 0.05;
constexpr int kSmallGroupSizeFactor = 2;
/// The mean Jaccard index with the folds' most similar groups that confirms a small group. The value is empirical:
/// surplus groups stay below 0.2, and small planted regimes exceed 0.6.
constexpr double kMinConfirmingJaccardIndex = 0.3;

/// Returns the small groups of `fit` that the searches with the labels `fold_labels` do not find again.
std::vector<int> find_unconfirmed_groups(const RegimeFit& fit, const std::vector<std::vector<int>>& fold_labels) {
  const int group_count = fit.partition.group_count;
  Vector index_sums = Vector::Zero(group_count);
  for (const std::vector<int>& labels : fold_labels) {
    const Matrix overlaps = compute_contingency_table(fit.partition.labels, labels, group_count);
    const Matrix unions = ((-overlaps).colwise() + overlaps.rowwise().sum()).rowwise() + overlaps.colwise().sum();
    index_sums += overlaps.cwiseQuotient(unions.cwiseMax(1)).rowwise().maxCoeff();
  }
  const double min_large_size =
      std::max<double>(kSmallGroupFraction * static_cast<double>(fit.partition.get_unit_count()),
                       kSmallGroupSizeFactor * fit.parameters.min_group_size);
  const std::vector<Index> sizes = fit.partition.count_group_sizes();
  std::vector<int> groups = make_index_range(group_count);
  std::erase_if(groups, [&](int group) {
    return static_cast<double>(sizes[group]) >= min_large_size ||
           index_sums(group) >= kMinConfirmingJaccardIndex * static_cast<double>(fold_labels.size());
  });
  return groups;
}

}  // namespace

RegimeFitter::RegimeFitter(const NodeSet& units, const SapcaOptions& options)
    : units_(&units), options_(&options), selector_(units, options) {}

EnergyParameters RegimeFitter::select_parameters(int group_count, const Execution& execution) const {
  return selector_.make_parameters(group_count,
                                   selector_.select_component_count(group_count, execution.without_progress()));
}

RegimeFit RegimeFitter::find_regimes(const EnergyParameters& parameters, SapcaMethod method, Seed seed,
                                     const Execution& execution) const {
  RegimeFit fit{.parameters = parameters};
  std::vector<int> labels(units_->size());
  if (parameters.group_count == 1) {
    fit.pool.add_member(Labeling(*units_, parameters, labels));
  } else if (method == SapcaMethod::kGraphCut) {
    fit.pool = run_multilevel_search(*units_, parameters, options_->effort, seed, execution);
    labels = fit.pool.get_best().get_labels();
  } else {
    labels =
        run_annealing(*units_, parameters, options_->initial_temperature, options_->cooling_factor, seed, execution);
  }
  fit.partition = relabel_by_size({.labels = std::move(labels), .group_count = parameters.group_count});
  return fit;
}

void RegimeFitter::validate_regimes(RegimeFit& fit, const Execution& execution) const {
  const EnergyParameters& parameters = fit.parameters;
  if (!can_cross_validate(units_->size(), parameters.group_count, parameters.component_count)) return;
  const CrossValidation cross_validation(*units_);
  const std::array parameter_sets = {selector_.make_parameters(1, parameters.component_count), parameters};
  const std::vector<HeldOutFit> heldout_fits = cross_validation.fit_folds(
      std::span(parameter_sets).last(parameters.group_count == 1 ? 1 : 2), [] {},
      execution.with_progress_range(0, kFoldProgress));
  fit.validation = {
      .heldout_share = cross_validation.compute_share(heldout_fits.back()),
      .global_heldout_share = cross_validation.compute_share(heldout_fits.front()),
      .lead_standard_error = cross_validation.compute_standard_error(heldout_fits.back(), heldout_fits.front()),
      .fold_count = kFoldCount,
      .split_count = cross_validation.get_split_count(),
      .min_stability = get_min_stability(parameters.group_count),
      .unconfirmed_groups = find_unconfirmed_groups(fit, heldout_fits.back().fold_labels)};
  if (fit.pool.get_members().empty()) {
    // Descents from the annealed labels alone would stay near them, and so call a poor local optimum stable.
    fit.pool =
        run_multilevel_search(*units_, parameters, options_->effort, kValidationSeed, execution.without_progress());
  }
  fit_subsamples(*fit.validation, fit.partition, fit.pool, execution.with_progress_range(kFoldProgress, 1));
}

}  // namespace indicarta::sapca
