#pragma once

#include "core/base/execution.h"
#include "core/sapca/stationarity/spatial_blocks.h"

namespace indicarta::sapca {

/// Returns, for each pair of `blocks`, the mean of (uᵢ · uⱼ) (uᵢᵀ Λ uⱼ) over their units i and j. Here uᵢ is row i of
/// `residuals`, whitened and scaled to length 1, and Λ is the diagonal matrix of the regularized eigenvalues.
///
/// The similarity is large if the units vary along the same axes. The factor Λ emphasizes the products of a leading
/// component with any other, which are those that a change of the loadings affects.
[[nodiscard]] Matrix compute_block_similarities(RowMatrix residuals, const SpatialBlocks& blocks,
                                                const Execution& execution);

/// Returns the normal deviate of the sum of `weights` × `similarities` over all pairs. The similarities are
/// double-centered first. The null distribution is a scaled chi-square with the variance and the skewness that the sum
/// has if each block gets a random sign. The diagonal of `weights` must be 0, and there must be at least 3 blocks.
[[nodiscard]] double compute_similarity_z(const Matrix& weights, Matrix similarities);

}  // namespace indicarta::sapca
