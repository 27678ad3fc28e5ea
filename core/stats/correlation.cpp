#include "core/stats/correlation.h"

#include <cmath>

#include "core/stats/cross_products.h"
#include "core/stats/pca.h"
#include "core/stats/symmetric_eigen.h"

namespace indicarta {
namespace {

/// The lower bound on a variance. It prevents a division by zero for a constant variable.
constexpr double kMinVariance = 1e-100;
/// An eigenvalue of the correlation matrix below this is an exact linear dependency: that combination of z-scores has
/// a standard deviation below 1e-5.
constexpr double kDependencyEigenvalue = 1e-10;
/// A variable is part of a dependency if its loadings on the null space exceed this norm. It is ten times the standard
/// deviation that a dependency may have, so that this noise does not add unrelated variables.
constexpr double kMinDependencyLoading = 1e-4;
/// Whitening raises smaller eigenvalues to this, so that it amplifies no direction more than tenfold.
constexpr double kMinWhiteningEigenvalue = 0.01;

struct CorrelationDecomposition {
  Vector inverse_standard_deviations;
  /// The eigenpairs of the correlation matrix.
  EigenPairs eigenpairs;
};

CorrelationDecomposition decompose_correlation(const RowMatrix& z, std::span<const int> rows) {
  const Matrix covariance = compute_scatter_matrix(z, rows, z.colwise().mean()) / std::ssize(rows);
  const Vector scales = covariance.diagonal().cwiseMax(kMinVariance).cwiseSqrt().cwiseInverse();
  return {.inverse_standard_deviations = scales,
          .eigenpairs = compute_eigenpairs(scales.asDiagonal() * covariance * scales.asDiagonal())};
}

}  // namespace

std::vector<int> find_collinear_variables(const RowMatrix& z) {
  const auto [eigenvalues, eigenvectors] = decompose_correlation(z, make_index_range(z.rows())).eigenpairs;
  const Index dependency_count = (eigenvalues.array() < kDependencyEigenvalue).count();
  std::vector<int> variables;
  for (int j = 0; j < z.cols(); ++j) {
    if (eigenvectors.row(j).tail(dependency_count).norm() > kMinDependencyLoading) variables.push_back(j);
  }
  return variables;
}

Matrix compute_whitening_matrix(const RowMatrix& z, std::span<const int> rows) {
  const auto [inverse_standard_deviations, eigenpairs] = decompose_correlation(z, rows);
  return inverse_standard_deviations.asDiagonal() * eigenpairs.vectors *
         eigenpairs.values.cwiseMax(kMinWhiteningEigenvalue).cwiseSqrt().cwiseInverse().asDiagonal();
}

Matrix compute_column_correlations(const Matrix& columns, const Execution& execution) {
  // A smaller variance, which is a standard deviation below 1e-9, is taken as rounding error.
  constexpr double kMinVariance = 1e-18;

  const Index row_count = columns.rows();
  const RowVector mean = columns.colwise().mean();
  const auto load_centered_rows = [&](Index first_row, Eigen::Ref<RowMatrix> block) {
    block = columns.middleRows(first_row, block.rows()).rowwise() - mean;
  };
  const Matrix scatter = compute_cross_products(row_count, columns.cols(), load_centered_rows, execution);
  const double min_square_sum = kMinVariance * static_cast<double>(row_count);
  const Vector inverse_norms = scatter.diagonal().unaryExpr(
      [&](double square_sum) { return square_sum > min_square_sum ? 1 / std::sqrt(square_sum) : 0; });
  return (inverse_norms.asDiagonal() * scatter * inverse_norms.asDiagonal()).cwiseMax(-1).cwiseMin(1);
}

}  // namespace indicarta
