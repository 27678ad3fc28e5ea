#pragma once

#include <span>

#include "core/stats/simd_batch.h"
#include "core/stats/symmetric_eigen.h"

/// Eigendecomposition of graded matrices, such as the covariance matrix of variables on very different scales.
///
/// The error of the QR algorithm is relative to the largest eigenvalue. That of the slower Jacobi method is relative to
/// each eigenvalue (Demmel and Veselić 1992), so the small ones are accurate too.
namespace indicarta {

/// Returns whether the positive `variances`, or sums of squares, differ so much that their matrix is graded.
[[nodiscard]] bool are_variances_graded(const Vector& variances);

/// Returns the magnitude to which the rounding error of a residual after `component_count` components is proportional.
/// It is the sum of `variances`, without the `component_count` largest if they are graded.
[[nodiscard]] double compute_residual_scale(const Vector& variances, Index component_count);

/// Returns the eigenpairs of the symmetric `matrix` by the Jacobi method. Only the lower triangle is read. An
/// eigenvalue is exactly 0 if it is within the rounding error of the variables that its eigenvector combines.
[[nodiscard]] EigenPairs compute_graded_eigenpairs(const Matrix& matrix);

/// The same for the packed matrix in each lane. `eigenvalues` must have one element for each row. Entry i of
/// eigenvector j gets the index j × `eigenvalues.size()` + i.
void compute_graded_eigenpairs(std::span<const SimdBatch> matrices, BatchVector& eigenvalues,
                               BatchVector& eigenvectors);

}  // namespace indicarta
