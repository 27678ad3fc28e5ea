#pragma once

#include "core/gwpca/moments.h"
#include "core/stats/batch_eigen.h"

namespace indicarta::gwpca {

/// A variance or an eigenvalue up to this is zero on any scale. The limit keeps reciprocals finite.
inline constexpr double kMinVariance = 1e-200;

/// Computes the PCA of one window in each lane. It is not thread-safe.
///
/// The compute functions take the `moments` that solve() last received. Their results are valid until the next call.
class LocalPcaSolver {
 public:
  /// `is_graded` says whether the variables are on very different scales; see graded_eigen.h.
  LocalPcaSolver(Index variable_count, bool uses_correlation, bool is_graded);

  /// Decomposes the covariance or correlation matrix. A variable that is constant in a window is zero in that matrix.
  void solve(const LocalMoments& moments);

  /// Returns `values` minus the local mean. For a correlation matrix, they are in local standard deviations.
  [[nodiscard]] BatchVector& compute_deviations(const LocalMoments& moments, const BatchVector& values);
  /// Returns the squared distances of `values` from the subspaces of the first 1, 2, …, `component_count` components.
  /// They are on the scale of z for a correlation matrix too, so that they are comparable between windows.
  [[nodiscard]] const BatchVector& compute_residuals(const LocalMoments& moments, const BatchVector& values,
                                                     Index component_count);

  BatchEigenSolver eigen_solver;

 private:
  /// These two fill `residuals_`. The first overwrites `deviations`.
  void compute_covariance_residuals(BatchVector& deviations);
  void compute_correlation_residuals(const LocalMoments& moments, const BatchVector& values,
                                     const BatchVector& deviations);

  bool uses_correlation_;
  /// For each variable: 0 if it is constant; otherwise 1, or 1 / standard deviation for a correlation matrix.
  BatchVector scale_factors_;
  BatchVector packed_matrix_;
  BatchVector deviations_;
  BatchVector residual_vector_;
  BatchVector residuals_;
};

}  // namespace indicarta::gwpca
