#include "core/sapca/validation/cross_validation.h"

#include <atomic>

#include "core/sapca/validation/fold.h"
#include "core/sapca/validation/fold_splits.h"
#include "core/sapca/validation/share_error.h"

namespace indicarta::sapca {

CrossValidation::CrossValidation(const NodeSet& units)
    : units_(&units), splits_(make_fold_splits(units.size())), scored_units_(list_scored_units(splits_.front())) {
  const RowMatrix& z = units.get_values();
  const RowVector mean = z.colwise().mean();
  squared_norms_ = (z(scored_units_, Eigen::indexing::all).rowwise() - mean).rowwise().squaredNorm();
}

std::vector<HeldOutFit> CrossValidation::fit_folds(std::span<const EnergyParameters> parameter_sets,
                                                   const std::function<void()>& concurrent_task,
                                                   const Execution& execution) const {
  const Index set_count = std::ssize(parameter_sets);
  const int fold_count = count_scored_folds(units_->size());
  const int task_count = get_split_count() * fold_count;
  const Coarsening coarsening = QuickSearch::make_coarsening(units_->get_graph(), units_->get_variable_count(),
                                                             parameter_sets.back().group_count);
  std::vector<HeldOutFit> fits(set_count, {.fold_labels = std::vector<std::vector<int>>(task_count)});
  std::vector<Matrix> split_residuals(set_count, Matrix::Zero(units_->size(), get_split_count()));
  std::atomic<Index> finished_count = 0;
  const auto fit_fold = [&](int task) {
    const int split_index = task / fold_count;
    Fold fold(units_->get_graph(), units_->get_values(), coarsening, splits_[split_index], task % fold_count);
    // In descending order, each search is warm-started from the previous one.
    for (Index k = set_count - 1; k >= 0; --k) {
      const Labeling labeling = fold.find_labeling(parameter_sets[k], execution);
      split_residuals[k](fold.get_heldout_units(), split_index) = fold.compute_heldout_residuals(labeling);
      fits[k].fold_labels[task] = list_training_labels(labeling);
      execution.report_progress(static_cast<double>(++finished_count) / static_cast<double>(task_count * set_count));
    }
  };
  execution.without_progress().parallel_for(task_count + 1, [&](Index index, int) {
    if (index == 0) {
      concurrent_task();
    } else {
      fit_fold(static_cast<int>(index) - 1);
    }
  });
  for (Index k = 0; k < set_count; ++k) {
    fits[k].residuals = split_residuals[k](scored_units_, Eigen::indexing::all).rowwise().mean();
  }
  return fits;
}

double CrossValidation::compute_share(const HeldOutFit& fit) const {
  return 1 - fit.residuals.sum() / squared_norms_.sum();
}

double CrossValidation::compute_standard_error(const HeldOutFit& first, const HeldOutFit& second) const {
  return compute_share_standard_error(first.residuals - second.residuals, squared_norms_);
}

}  // namespace indicarta::sapca
