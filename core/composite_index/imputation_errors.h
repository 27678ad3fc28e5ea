#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/composite_index/composite_index.h"

namespace indicarta {

/// Draws plausible true values for the imputed ones: the imputed value plus the error that the same imputation makes
/// on an observed value of a random donor unit. A unit takes all its errors from one donor, so that they correlate as
/// the real ones do.
class ImputationErrors {
 public:
  /// The arguments are those of the fit.
  ImputationErrors(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units, const CompositeIndexModel& model,
                   const Execution& execution);

  /// Returns the rows in which one indicator was imputed, in ascending order.
  [[nodiscard]] const std::vector<int>& get_rows(int indicator) const { return indicators_[indicator].rows; }
  /// Returns a term of `variant` for each of get_rows(). `seed` determines each row's donor.
  [[nodiscard]] Vector draw_terms(const IndexTree& variant, int indicator, Seed seed) const;

 private:
  struct ImputedIndicator {
    std::vector<int> rows;
    std::vector<double> imputed_values;
    /// Whether each of `rows` was imputed from its neighbors.
    std::vector<bool> is_from_neighbors;
    /// One error for each donor, of the neighbors' mean and of the fallback.
    std::vector<double> neighbor_errors;
    std::vector<double> fallback_errors;
    /// The range of the observed values, to which a drawn value is clamped.
    double min = 0;
    double max = 0;
  };

  [[nodiscard]] static ImputedIndicator collect_errors(const Vector& observed, const Imputer& imputer,
                                                       const std::vector<int>& donors);

  std::vector<ImputedIndicator> indicators_;
};

}  // namespace indicarta
