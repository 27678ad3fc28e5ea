#pragma once

#include <span>

#include "core/gwpca/gwpca_types.h"
#include "core/stats/simd_batch.h"

/// Kernel weights for SIMD batches, as functions of u = distance / radius.
namespace indicarta::gwpca {

/// Returns whether the weight is zero for u > 1.
[[nodiscard]] constexpr bool has_compact_support(Kernel kernel) {
  return kernel != Kernel::kGaussian && kernel != Kernel::kExponential;
}

/// Returns the u² up to which a unit counts as inside a window.
///
/// Distances that agree to nine digits are tied, so those units are all inside or all outside. For a kernel without
/// compact support, the limit is where the weight falls to 1e-12.
[[nodiscard]] double get_squared_support(Kernel kernel);

/// Replaces each u² in `values` by its weight.
void apply_kernel(Kernel kernel, std::span<SimdBatch> values);

/// Replaces each squared chord of the Earth in `values` by the squared great-circle distance. It is the SIMD
/// counterpart of Sites::convert_chord_to_distance().
void convert_squared_chords_to_arcs(std::span<SimdBatch> values);

}  // namespace indicarta::gwpca
