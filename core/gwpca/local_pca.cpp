#include "core/gwpca/local_pca.h"

namespace indicarta::gwpca {

LocalPcaSolver::LocalPcaSolver(Index variable_count, bool uses_correlation, bool is_graded)
    : eigen_solver(variable_count, is_graded && !uses_correlation),
      uses_correlation_(uses_correlation),
      scale_factors_(variable_count),
      packed_matrix_(get_packed_size(variable_count)),
      deviations_(variable_count),
      residual_vector_(variable_count) {}

void LocalPcaSolver::solve(const LocalMoments& moments) {
  for (Index i = 0; i < std::ssize(scale_factors_); ++i) {
    const SimdBatch& variance = moments.covariance[get_packed_index(i, i)];
    SimdBatch factor = make_positive_mask(variance - moments.variance_floor[i].max(kMinVariance));
    if (uses_correlation_) factor *= variance.max(kMinVariance).rsqrt();
    scale_factors_[i] = factor;
    const SimdBatch* const covariance_row = &moments.covariance[get_packed_index(i, 0)];
    SimdBatch* const matrix_row = &packed_matrix_[get_packed_index(i, 0)];
    for (Index j = 0; j <= i; ++j) matrix_row[j] = covariance_row[j] * factor * scale_factors_[j];
  }
  eigen_solver.solve(packed_matrix_);
}

BatchVector& LocalPcaSolver::compute_deviations(const LocalMoments& moments, const BatchVector& values) {
  for (Index i = 0; i < std::ssize(values); ++i) {
    deviations_[i] = values[i] - moments.mean[i];
    if (uses_correlation_) deviations_[i] *= scale_factors_[i];
  }
  return deviations_;
}

const BatchVector& LocalPcaSolver::compute_residuals(const LocalMoments& moments, const BatchVector& values,
                                                     Index component_count) {
  BatchVector& deviations = compute_deviations(moments, values);
  residuals_.resize(component_count);
  if (uses_correlation_) {
    compute_correlation_residuals(moments, values, deviations);
  } else {
    compute_covariance_residuals(deviations);
  }
  return residuals_;
}

void LocalPcaSolver::compute_covariance_residuals(BatchVector& deviations) {
  // The basis is orthonormal, so a residual is the sum of the squared scores on the remaining components.
  eigen_solver.transform_to_eigenbasis(deviations);
  const Index component_count = std::ssize(residuals_);
  SimdBatch remaining_sum = SimdBatch::Zero();
  for (Index j = std::ssize(deviations) - 1; j >= 0; --j) {
    if (j < component_count) residuals_[j] = remaining_sum;
    remaining_sum += deviations[j].square();
  }
}

void LocalPcaSolver::compute_correlation_residuals(const LocalMoments& moments, const BatchVector& values,
                                                   const BatchVector& deviations) {
  const Index m = std::ssize(values);
  const Index component_count = std::ssize(residuals_);
  for (Index i = 0; i < m; ++i) residual_vector_[i] = values[i] - moments.mean[i];
  const BatchVector& eigenvectors = eigen_solver.compute_eigenvectors(component_count);
  for (Index j = 0; j < component_count; ++j) {
    SimdBatch score = SimdBatch::Zero();
    for (Index i = 0; i < m; ++i) score += eigenvectors[j * m + i] * deviations[i];
    residuals_[j].setZero();
    for (Index i = 0; i < m; ++i) {
      // The variance times the scale factor is the standard deviation, which converts back to the scale of z.
      const SimdBatch& variance = moments.covariance[get_packed_index(i, i)];
      residual_vector_[i] -= score * eigenvectors[j * m + i] * (variance * scale_factors_[i]);
      residuals_[j] += residual_vector_[i].square();
    }
  }
}

}  // namespace indicarta::gwpca
