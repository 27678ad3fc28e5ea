#pragma once

#include "core/base/execution.h"
#include "core/neighbors/graph.h"

namespace indicarta {

/// The components in descending order of their eigenvalue, which is variance × Moran's I and may be negative. The first
/// components are spatially smooth, and the last contrast neighbors. Directions without variance, which collinear
/// variables cause, are omitted, so there may be fewer components than variables.
struct SpatialPcaResult {
  Vector eigenvalues;
  /// The variance of each component's scores, with the divisor n - 1. Their sum is the total variance.
  Vector variances;
  /// Islands contribute to a component's variance, but not to the numerator of its Moran's I.
  Vector moran_i;
  /// It has one row for each variable and one column for each component, with the signs of orient_loadings().
  Matrix loadings;
};

/// Computes the spatial PCA of Jombart et al. (2008): the eigenpairs of Zᵀ (W + Wᵀ) Z / (2 (n - 1)), where `z` is
/// centered and W holds the row-standardized weights of `graph`. Throws InputError if `graph` has no links.
[[nodiscard]] SpatialPcaResult fit_spatial_pca(const RowMatrix& z, const Graph& graph, const Execution& execution = {});

}  // namespace indicarta
