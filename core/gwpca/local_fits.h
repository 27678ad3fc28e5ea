#pragma once

#include <span>

#include "core/gwpca/gwpca_types.h"
#include "core/gwpca/window_estimator.h"

namespace indicarta::gwpca {

/// The dimensions of a LocalFits.
struct LocalFitsShape {
  Index location_count = 0;
  Index variable_count = 0;
  Index component_count = 0;
  /// The number of components whose loadings and winning variables are stored.
  Index loading_component_count = 0;
  /// Whether the locations are units, which have scores and leave-one-out errors.
  bool has_scores = false;
};

/// Estimates the memory for a LocalFits and for one copy of it, which callers make to write their outputs.
[[nodiscard]] double estimate_local_fits_bytes(const LocalFitsShape& shape);

/// The values of the result are uninitialized.
[[nodiscard]] LocalFits allocate_local_fits(const LocalFitsShape& shape);

/// Returns (Σw)² / Σw² for each window. If `includes_center_unit`, each has an additional unit of weight 1.
[[nodiscard]] SimdBatch compute_effective_unit_counts(const WindowSizes& sizes, bool includes_center_unit);

/// Writes the PCA that `estimator` last solved in each lane to the row `rows[lane]` of `fits`, with signs aligned to
/// `global_pca`. If `fits` has scores, they are those of the estimator's `query_values`. Lanes in which `valid_mask` is
/// 0 get missing values. LocalFits::cv_errors is not written.
void write_local_fits(WindowEstimator& estimator, const PcaResult& global_pca, std::span<const int> rows,
                      const SimdBatch& valid_mask, const SimdBatch& effective_unit_counts, LocalFits& fits);

}  // namespace indicarta::gwpca
