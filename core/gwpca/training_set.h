#pragma once

#include <span>

#include "core/gwpca/windows/kernel_window.h"

namespace indicarta::gwpca {

/// The units that windows contain, and how they are weighted.
struct TrainingSet {
  /// `units` are indices into the rows of `all_values` and into `all_sites`.
  TrainingSet(const RowMatrix& all_values, const Sites& all_sites, std::span<const int> units,
              WindowOptions window_options, const Execution& execution);

  /// Returns the number of units that a window needs, besides the one at its center, for a covariance of full rank.
  [[nodiscard]] Index get_min_neighbor_count() const { return z.cols() + 1; }
  /// Returns the mean WindowSizes::term_count of exact windows at `bandwidth`, over a small sample of batches.
  [[nodiscard]] double estimate_term_count(double bandwidth, const Execution& execution) const;
  /// Returns the sum of squares to which the rounding error of a leave-one-out error is proportional.
  [[nodiscard]] double compute_error_scale(Index component_count) const;
  /// Sets `far_field` to kInterpolated mode if the set is large and windows at `bandwidth` contain thousands of units.
  void interpolate_wide_windows(double bandwidth, const Execution& execution);

  KdTree tree;
  /// In tree order.
  RowMatrix z;
  /// Whether the variables are on very different scales; see graded_eigen.h.
  bool is_graded;
  WindowOptions window;
  FarFieldApproximation far_field;
};

/// Units that are the centers of windows but have no weight in any: outliers or held-out units.
struct ExcludedUnits {
  /// `units` are indices into the rows of `all_values` and into `all_sites`. It must not be empty.
  ExcludedUnits(const RowMatrix& all_values, const Sites& all_sites, std::span<const int> units,
                const Execution& execution);

  KdTree tree;
  /// In tree order.
  RowMatrix z;
};

}  // namespace indicarta::gwpca
