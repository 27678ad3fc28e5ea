#pragma once

#include "core/base/matrix.h"

namespace indicarta {

/// Returns the loadings of the first principal component of `correlations`, oriented so that their sum is positive.
/// Their squares sum to 1. If the largest eigenvalue is repeated, each square is the mean over its eigenvectors, so
/// that the weights do not depend on an arbitrary basis of the eigenspace.
[[nodiscard]] Vector compute_first_loadings(const Matrix& correlations);

/// Returns the correlation of each variable with the sum of the other variables' z-scores. It is 0 if that sum is
/// constant.
[[nodiscard]] Vector compute_rest_correlations(const Matrix& correlations);

}  // namespace indicarta
