#pragma once

#include "core/base/matrix.h"

namespace indicarta {

struct EigenPairs {
  /// The eigenvalues, in descending order.
  Vector values;
  /// Column j is the unit eigenvector of `values(j)`. Its sign is arbitrary.
  Matrix vectors;
};

/// Returns all eigenpairs of the symmetric `matrix`, of which only the lower triangle is read.
/// Eigen's solver is slow to compile, so only symmetric_eigen.cpp instantiates it.
[[nodiscard]] EigenPairs compute_eigenpairs(const Matrix& matrix);
/// Returns only the eigenvalues, in descending order.
[[nodiscard]] Vector compute_eigenvalues(const Matrix& matrix);

}  // namespace indicarta
