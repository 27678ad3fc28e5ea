#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// The number of lanes: small problems that are solved simultaneously. It is the same for every CPU level.
inline constexpr int kBatchWidth = 16;

/// One number for each lane. Arithmetic on it compiles to SIMD instructions.
using SimdBatch = Eigen::Array<double, kBatchWidth, 1>;
/// A vector, or a packed matrix, for each lane.
using BatchVector = std::vector<SimdBatch>;

/// Returns the index of an entry with `column` <= `row` in a lower triangle that is packed row by row.
[[nodiscard]] constexpr Index get_packed_index(Index row, Index column) { return row * (row + 1) / 2 + column; }
/// Returns the number of entries in the packed lower triangle of a matrix with `order` rows.
[[nodiscard]] constexpr Index get_packed_size(Index order) { return get_packed_index(order, 0); }

/// Returns 1 in the lanes where `x` > 0, and 0 in the others. `x` must not be in (0, 1e-300). Eigen vectorizes this
/// expression, but not select().
[[nodiscard]] EIGEN_ALWAYS_INLINE SimdBatch make_positive_mask(const SimdBatch& x) {
  return (x * 1e300).max(0.0).min(1.0);
}

}  // namespace indicarta
