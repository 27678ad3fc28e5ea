#include "core/sapca/search/refinement.h"

#include <algorithm>

namespace indicarta::sapca {
namespace {

/// Bounds the run time of refine_labels_batch(), which normally ends earlier, at a sweep without improvement.
constexpr int kMaxBatchSweeps = 10;

/// The number of units between two checks for cancellation.
constexpr int kCancellationInterval = 1024;

/// The lower limit of the damping in the first-order estimate for a removal. For a unit with high leverage the damping
/// approaches 0 or becomes negative, and the estimate would diverge. The value is empirical: a smaller one proposes
/// more such moves, and a larger one misses more. It cannot increase the energy, since each sweep is verified.
constexpr double kMinRemovalDamping = 0.3;

/// Calls `try_move(label, boundary_change)` for each label to which, by `estimate_change(fit, values, sign)`, a move of
/// `unit` decreases the energy by more than `rounding_error`. Stops and returns true as soon as `try_move` returns
/// true. `label_weights` is scratch space.
template <typename EstimateChange, typename TryMove>
bool propose_moves(const Labeling& labeling, int unit, double rounding_error, Vector& label_weights,
                   EstimateChange estimate_change, TryMove try_move) {
  const int source = labeling.get_labels()[unit];
  if (labeling.get_size_surplus(source) <= 0) return false;
  const double* values = labeling.get_nodes().get_values().row(unit).data();
  const double removal_change = estimate_change(labeling.get_fits()[source], values, -1);
  labeling.get_nodes().get_graph().sum_weights_by_label(unit, labeling.get_labels(), label_weights);
  for (int target = 0; target < labeling.get_parameters().group_count; ++target) {
    const double boundary_change =
        labeling.get_parameters().boundary_cost * (label_weights(source) - label_weights(target));
    const double max_addition_change = -rounding_error - removal_change - boundary_change;
    if (target == source || max_addition_change <= 0) continue;
    if (estimate_change(labeling.get_fits()[target], values, 1) >= max_addition_change) continue;
    if (try_move(target, boundary_change)) return true;
  }
  return false;
}

/// Makes every move that is estimated to decrease the energy, and refits once at the end. Unless the energy then has
/// decreased by more than `rounding_error`, it leaves `labeling` unchanged and returns false.
bool try_batch_sweep(Labeling& labeling, double rounding_error, const Execution& execution) {
  ResidualChangeEstimator estimator(labeling.get_parameters().component_count);
  const auto estimate_change = [&](const PcaResult& fit, const double* values, double sign) {
    return estimator.compute_first_order_estimate(fit, values, sign);
  };
  Vector label_weights(labeling.get_parameters().group_count);
  Labeling trial = labeling;
  for (int unit = 0; unit < labeling.get_nodes().size(); ++unit) {
    if (unit % kCancellationInterval == 0) execution.throw_if_cancelled();
    propose_moves(trial, unit, rounding_error, label_weights, estimate_change, [&](int label, double) {
      trial.move_node(unit, label);
      return true;
    });
  }
  trial.refit_groups();
  if (trial.get_energy() >= labeling.get_energy() - rounding_error) return false;
  labeling = std::move(trial);
  return true;
}

/// Returns the PCA of `group` after `unit` is added to it (`sign` is 1) or removed from it (`sign` is -1).
PcaResult fit_changed_group(const Labeling& labeling, int group, int unit, double sign) {
  RowVector moments = labeling.get_moments(group);
  labeling.get_nodes().add_to_moments(unit, sign, moments);
  return fit_pca_to_moments(moments, labeling.get_nodes().get_variable_count());
}

/// Moves `unit` to the group `target` and returns true if the residual sum changes by less than `max_residual_change`.
bool try_exact_move(Labeling& labeling, int unit, int target, double max_residual_change) {
  const int component_count = labeling.get_parameters().component_count;
  const auto compute_change = [&](const PcaResult& new_fit, int group) {
    return new_fit.get_residual_sum(component_count) - labeling.get_fits()[group].get_residual_sum(component_count);
  };
  const int source = labeling.get_labels()[unit];
  PcaResult source_fit = fit_changed_group(labeling, source, unit, -1);
  PcaResult target_fit = fit_changed_group(labeling, target, unit, 1);
  const double margin = max_residual_change - compute_change(source_fit, source) - compute_change(target_fit, target);
  if (margin <= 0) return false;
  labeling.move_node(unit, target, std::move(source_fit), std::move(target_fit));
  return true;
}

}  // namespace

void ResidualChangeEstimator::project_unit(const PcaResult& fit, const double* values, double sign) {
  const auto unit_count = static_cast<double>(fit.unit_count);
  const auto offset = Eigen::Map<const RowVector>(values, fit.mean.size()) - fit.mean;
  rho_ = sign * unit_count / (unit_count + sign);
  squared_norm_ = offset.squaredNorm();
  for (Index j = 0; j < squared_scores_.size(); ++j) squared_scores_(j) = offset.dot(fit.loadings.col(j));
  squared_scores_ = squared_scores_.cwiseAbs2();
  squared_distance_ = std::max(0.0, squared_norm_ - squared_scores_.sum());
  // Above this ratio the subtraction keeps eight digits, so the slower test of the fit is unnecessary.
  constexpr double kMinAccurateRatio = 1e-8;
  if (squared_distance_ < kMinAccurateRatio * squared_norm_ && is_graded_fit(fit)) {
    squared_distance_ =
        offset.lazyProduct(fit.loadings.rightCols(offset.size() - squared_scores_.size())).squaredNorm();
  }
}

double ResidualChangeEstimator::compute_damping(const PcaResult& fit, double discarded_eigenvalue) const {
  const Index component_count = squared_scores_.size();
  const auto retained = fit.eigenvalues.head(component_count).array() * static_cast<double>(fit.unit_count - 1);
  const bool has_spectral_gap = retained(component_count - 1) > discarded_eigenvalue;
  return has_spectral_gap ? 1 + rho_ * (squared_scores_.array() / (retained - discarded_eigenvalue)).sum() : 0;
}

double ResidualChangeEstimator::compute_lower_bound(const PcaResult& fit, const double* values, double sign) {
  project_unit(fit, values, sign);
  const Index component_count = squared_scores_.size();
  // An addition cannot decrease the residual. A removal cannot decrease it by more than it is, or than the trace does.
  const double trivial_bound = sign > 0 ? 0 : std::max(-fit.get_residual_sum(component_count), rho_ * squared_norm_);
  // No discarded eigenvalue can exceed this during the update.
  const double max_discarded_eigenvalue = fit.eigenvalues(component_count) * static_cast<double>(fit.unit_count - 1) +
                                          std::max(rho_, 0.0) * squared_distance_;
  const double damping = compute_damping(fit, max_discarded_eigenvalue);
  return damping > 0 ? std::max(trivial_bound, rho_ * squared_distance_ / damping) : trivial_bound;
}

double ResidualChangeEstimator::compute_first_order_estimate(const PcaResult& fit, const double* values, double sign) {
  project_unit(fit, values, sign);
  const Index component_count = squared_scores_.size();
  const double mean_discarded_eigenvalue =
      fit.get_residual_sum(component_count) / static_cast<double>(fit.mean.size() - component_count);
  // An addition increases the residual by no more than it would with the components fixed.
  const double min_damping = sign > 0 ? 1 : kMinRemovalDamping;
  return rho_ * squared_distance_ / std::max(compute_damping(fit, mean_discarded_eigenvalue), min_damping);
}

void refine_labels_batch(Labeling& labeling, const Execution& execution) {
  for (int sweep = 0; sweep < kMaxBatchSweeps; ++sweep) {
    if (!try_batch_sweep(labeling, labeling.estimate_rounding_error(), execution)) break;
  }
}

void refine_labels_exact(Labeling& labeling, Index max_trial_count, const Execution& execution) {
  const double rounding_error = labeling.estimate_rounding_error();
  ResidualChangeEstimator estimator(labeling.get_parameters().component_count);
  // A lower bound discards only moves that cannot decrease the energy.
  const auto estimate_change = [&](const PcaResult& fit, const double* values, double sign) {
    return estimator.compute_lower_bound(fit, values, sign);
  };
  Vector label_weights(labeling.get_parameters().group_count);
  const int unit_count = labeling.get_nodes().size();
  Index trial_count = 0;
  int units_since_move = 0;
  for (int unit = 0; units_since_move < unit_count && trial_count < max_trial_count; unit = (unit + 1) % unit_count) {
    if (unit % kCancellationInterval == 0) execution.throw_if_cancelled();
    const auto try_move = [&](int label, double boundary_change) {
      execution.throw_if_cancelled();
      ++trial_count;
      return try_exact_move(labeling, unit, label, -rounding_error - boundary_change);
    };
    const bool has_moved = propose_moves(labeling, unit, rounding_error, label_weights, estimate_change, try_move);
    units_since_move = has_moved ? 0 : units_since_move + 1;
  }
}

}  // namespace indicarta::sapca
