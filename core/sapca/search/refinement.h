#pragma once

#include "core/base/execution.h"
#include "core/sapca/search/labeling.h"

/// Moves of single units under the exact energy, in which both groups are refitted. An α-expansion keeps the fits
/// fixed, so it ignores that a unit fits its own group partly because it influences that group's components.
namespace indicarta::sapca {

/// Estimates, without an eigendecomposition, how the residual sum of squares of a group changes if one unit is added
/// (`sign` is 1) or removed (`sign` is -1) and the group is refitted. `values` points to the unit's row.
class ResidualChangeEstimator {
 public:
  explicit ResidualChangeEstimator(int component_count) : squared_scores_(component_count) {}

  [[nodiscard]] double compute_lower_bound(const PcaResult& fit, const double* values, double sign);
  [[nodiscard]] double compute_first_order_estimate(const PcaResult& fit, const double* values, double sign);

 private:
  /// Sets all data members for one unit.
  void project_unit(const PcaResult& fit, const double* values, double sign);
  /// By the secular equation of a rank-one update, the residual changes by `rho_` × `squared_distance_` / damping if
  /// all discarded eigenvalues of the scatter matrix equal `discarded_eigenvalue`. Returns that damping, or 0 unless
  /// `discarded_eigenvalue` is below all retained eigenvalues.
  [[nodiscard]] double compute_damping(const PcaResult& fit, double discarded_eigenvalue) const;

  /// The scatter matrix changes by `rho_` d dᵀ, where d is the unit's offset from the mean.
  double rho_ = 0;
  /// These are the squares of d's scores, of its norm, and of its distance from the subspace.
  Vector squared_scores_;
  double squared_norm_ = 0;
  double squared_distance_ = 0;
};

/// Makes all moves that are estimated to decrease the energy, with one refit for each sweep over the units. The energy
/// never increases. The nodes must be units, and none may be held out.
void refine_labels_batch(Labeling& labeling, const Execution& execution);

/// Like refine_labels_batch(), but refits both groups for each trial move. On return no single move decreases the
/// energy, unless `max_trial_count` was reached.
void refine_labels_exact(Labeling& labeling, Index max_trial_count, const Execution& execution);

}  // namespace indicarta::sapca
