#pragma once

#include <span>

#include "core/stats/moments.h"

namespace indicarta::gwpca {

/// The moments (see core/stats/moments.h) of x = z - `center`. All lanes sum the same units, each with its own weights.
class MomentSums {
 public:
  /// The maximum number of rows that one call may add, so that their weights stay in the L1 cache.
  static constexpr Index kMaxChunkSize = 128;

  explicit MomentSums(Index variable_count);

  /// Sets `sums` to zero, and keeps `center`.
  void clear();
  /// Sets `center` to the median of the first, middle and last of the given `rows` of `z`, for each variable. It is
  /// then near those units even if one of the three is an outlier.
  void center_on_rows(const RowMatrix& z, std::span<const int> rows);
  /// Adds the row `rows[i]` of `z` with the weights `weights[i]`, for each i.
  void add_units(const RowMatrix& z, std::span<const int> rows, const SimdBatch* weights);
  /// As add_units(), where each row of `partial_sums` already holds moment sums about the same `center`.
  void add_sums(const RowMatrix& partial_sums, std::span<const int> rows, const SimdBatch* weights);

  /// Initially zero. A center near the units' values limits cancellation in the covariance.
  RowVector center;
  BatchVector sums;

 private:
  /// Scratch space for the vectors (1, x) of one chunk.
  RowMatrix centered_rows_;
};

/// The weighted mean and covariance of one window in each lane. The divisor is the sum of the weights.
struct LocalMoments {
  explicit LocalMoments(Index variable_count);

  /// Sets the moments from `moment_sums`. An empty window gets a zero covariance.
  void assign_from_sums(const MomentSums& moment_sums);
  /// Updates the moments with one more unit, which has the given `values` and weight 1.
  void add_unit(const BatchVector& values);

  SimdBatch weight_sum;
  BatchVector mean;
  /// The packed lower triangle.
  BatchVector covariance;
  /// For each variable, the largest variance that can be due to rounding error alone.
  BatchVector variance_floor;
};

/// Sets `values[j][lane]` to `z(get_row(lane), j)` for each variable j and each lane.
template <typename GetRow>
void gather_rows(const RowMatrix& z, GetRow get_row, SimdBatch* values) {
  for (int lane = 0; lane < kBatchWidth; ++lane) {
    const double* const row = &z(get_row(lane), 0);
    for (Index j = 0; j < z.cols(); ++j) values[j][lane] = row[j];
  }
}

}  // namespace indicarta::gwpca
