#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/sapca/search/labeling.h"

namespace indicarta::sapca {

/// The results of the searches with one set of parameters, each without one fold.
struct HeldOutFit {
  /// The squared residual of each unit of the scored folds while it was held out, averaged over the splits.
  Vector residuals;
  /// The labels of each search, with Partition::kNone for its held-out units.
  std::vector<std::vector<int>> fold_labels;
};

/// The cross-validation of SA-PCA on one set of units, with the count_scored_folds() of make_fold_splits().
class CrossValidation {
 public:
  /// Keeps a reference to `units`.
  explicit CrossValidation(const NodeSet& units);

  /// Returns a fit for each of `parameter_sets`, which must satisfy can_cross_validate() and ascend in their group
  /// counts. `concurrent_task` runs once, in parallel with the folds.
  [[nodiscard]] std::vector<HeldOutFit> fit_folds(std::span<const EnergyParameters> parameter_sets,
                                                  const std::function<void()>& concurrent_task,
                                                  const Execution& execution) const;

  /// Returns the proportion of the held-out units' sum of squares that `fit` explains.
  [[nodiscard]] double compute_share(const HeldOutFit& fit) const;
  /// Returns the standard error of the difference of two shares.
  [[nodiscard]] double compute_standard_error(const HeldOutFit& first, const HeldOutFit& second) const;
  [[nodiscard]] int get_split_count() const { return static_cast<int>(splits_.size()); }

 private:
  const NodeSet* units_;
  std::vector<Partition> splits_;
  std::vector<int> scored_units_;
  /// The squared distance of each of `scored_units_` from the mean of all units.
  Vector squared_norms_;
};

}  // namespace indicarta::sapca
