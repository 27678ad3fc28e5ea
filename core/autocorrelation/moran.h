#pragma once

#include "core/neighbors/graph.h"

namespace indicarta {

/// Returns the mean of `values` over each unit's neighbors. It is missing for an island.
[[nodiscard]] Vector compute_spatial_lag(const Vector& values, const Graph& graph);

/// Moran's I with row-standardized weights, and its moments under randomization (Cliff and Ord).
struct MoranResult {
  double i = kMissing;
  double expected = kMissing;
  double variance = kMissing;
  double z = kMissing;
};

/// Islands count as units, but have no weights. Every result is missing if `graph` has no links or `values` are
/// constant. The variance and z are missing for fewer than four units, and z if all permutations give the same I.
[[nodiscard]] MoranResult compute_morans_i(const Vector& values, const Graph& graph);

}  // namespace indicarta
