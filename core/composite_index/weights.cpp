#include "core/composite_index/weights.h"

#include "core/stats/pca.h"
#include "core/stats/symmetric_eigen.h"

namespace indicarta {

Vector compute_first_loadings(const Matrix& correlations) {
  // Eigenvalues and loadings are of order 1 here, so a smaller difference is taken as rounding error.
  constexpr double kTolerance = 1e-9;

  auto [eigenvalues, eigenvectors] = compute_eigenpairs(correlations);
  orient_loadings(eigenvectors);
  const Index multiplicity = (eigenvalues.array() > eigenvalues(0) - kTolerance).count();
  if (multiplicity == 1) return eigenvectors.col(0);

  const Matrix eigenspace = eigenvectors.leftCols(multiplicity);
  Vector loadings = (eigenspace.rowwise().squaredNorm() / multiplicity).cwiseSqrt();
  // The signs are those of the projection of (1, …, 1) on the eigenspace, which does not depend on its basis.
  const Vector projection = eigenspace * eigenspace.colwise().sum().transpose();
  for (Index j = 0; j < loadings.size(); ++j) {
    if (projection(j) < -kTolerance) loadings(j) = -loadings(j);
  }
  return loadings;
}

Vector compute_rest_correlations(const Matrix& correlations) {
  // A smaller variance of a sum of z-scores is taken as rounding error.
  constexpr double kMinVariance = 1e-10;
  const Eigen::ArrayXd covariances = correlations.rowwise().sum() - correlations.diagonal();
  const Eigen::ArrayXd variances = correlations.sum() - 2 * covariances - correlations.diagonal().array();
  return (variances > kMinVariance).select(covariances / variances.sqrt(), 0);
}

}  // namespace indicarta
