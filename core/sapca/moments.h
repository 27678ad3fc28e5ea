#pragma once

#include <span>

#include "core/base/matrix.h"
#include "core/stats/moments.h"
#include "core/stats/pca.h"

/// PCA from the moments of core/stats/moments.h, where each unit has weight 1. A set's sum of squared distances from an
/// affine subspace is linear in its moments.
namespace indicarta::sapca {

using MomentsView = Eigen::Ref<const RowVector>;

/// Returns Σ z² of each variable.
[[nodiscard]] Vector get_sums_of_squares(const MomentsView& moments, Index variable_count);

/// Returns the eigenvalues of the scatter matrix about the mean, in descending order.
[[nodiscard]] Vector compute_scatter_eigenvalues(const MomentsView& moments, Index variable_count);

/// Returns the PCA of the set. The signs of the loadings are arbitrary.
[[nodiscard]] PcaResult fit_pca_to_moments(const MomentsView& moments, Index variable_count);

/// For each index in `rows`, sets that element of `fits` to the PCA of that row of `moments`, using SIMD batches. Only
/// the first `component_count` loadings are guaranteed to be computed.
void fit_pca_to_moment_rows(const RowMatrix& moments, std::span<const int> rows, Index variable_count,
                            int component_count, std::span<PcaResult> fits);

/// Returns whether `fit` has all its loadings, and variables on very different scales (see graded_eigen.h). A residual
/// must then be summed over the omitted components, because the total minus the retained ones cancels.
[[nodiscard]] bool is_graded_fit(const PcaResult& fit);

/// Returns about how many times longer a PCA of `variable_count` variables takes than one of ten, but at least 1.
[[nodiscard]] double estimate_relative_fit_cost(Index variable_count);

/// Returns the vector whose dot product with a set's moments is the set's sum of squared distances from the subspace of
/// `fit`: the one through its mean that its first `component_count` loadings span.
[[nodiscard]] Vector compute_distance_coefficients(const PcaResult& fit, int component_count);

}  // namespace indicarta::sapca
