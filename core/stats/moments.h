#pragma once

#include "core/stats/simd_batch.h"

/// The moments of a weighted set of units are one array of sufficient statistics: Σw, Σw z, and the lower triangle of
/// Σw z zᵀ, packed by rows. The moments of disjoint sets add up to those of their union.
namespace indicarta {

/// Returns the index of Σw z[`variable`] in the moments.
[[nodiscard]] constexpr Index get_sum_index(Index variable) { return 1 + variable; }

/// Returns the index of Σw z[`row`] z[`column`] in the moments, for `column` <= `row`.
[[nodiscard]] constexpr Index get_product_index(Index variable_count, Index row, Index column) {
  return get_sum_index(variable_count) + get_packed_index(row, column);
}

[[nodiscard]] constexpr Index get_moment_count(Index variable_count) {
  return get_product_index(variable_count, variable_count, 0);
}

/// Adds the unit with the values `z` to `moments`, with the given `weight`. A `weight` of -1 removes a unit of
/// weight 1. `Value` is double, or SimdBatch for one set in each lane.
template <typename Value>
inline void accumulate_moments(const Value* __restrict z, Index variable_count, const Value weight,
                               Value* __restrict moments) {
  moments[0] += weight;
  Value* sums = moments + get_sum_index(0);
  for (Index j = 0; j < variable_count; ++j) sums[j] += weight * z[j];
  Value* products = moments + get_product_index(variable_count, 0, 0);
  for (Index j = 0; j < variable_count; ++j) {
    const Value weighted_value = weight * z[j];
    for (Index i = 0; i <= j; ++i) products[i] += weighted_value * z[i];
    products += j + 1;
  }
}

}  // namespace indicarta
