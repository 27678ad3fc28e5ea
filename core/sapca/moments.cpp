#include "core/sapca/moments.h"

#include <algorithm>
#include <cmath>

#include "core/stats/batch_eigen.h"
#include "core/stats/graded_eigen.h"

namespace indicarta::sapca {
namespace {

/// Up to this many PCAs are solved one at a time, since a SIMD batch costs about as much as two single solutions.
constexpr std::size_t kMaxUnbatchedFitCount = 2;

/// Calls `store(row, column, value)` for each entry in the lower triangle of the scatter matrix about the mean.
template <typename Store>
void for_each_scatter_entry(const MomentsView& moments, Index variable_count, Store store) {
  const double* sums = moments.data() + get_sum_index(0);
  const double* products = moments.data() + get_product_index(variable_count, 0, 0);
  for (Index row = 0; row < variable_count; ++row) {
    const double mean = sums[row] / std::max(moments(0), 1.0);
    for (Index column = 0; column <= row; ++column) store(row, column, products[column] - mean * sums[column]);
    products += row + 1;
  }
}

/// Returns the lower triangle of the scatter matrix about the mean. The rest of the matrix is 0.
Matrix compute_lower_scatter(const MomentsView& moments, Index variable_count) {
  Matrix scatter = Matrix::Zero(variable_count, variable_count);
  for_each_scatter_entry(moments, variable_count,
                         [&](Index row, Index column, double value) { scatter(row, column) = value; });
  return scatter;
}

/// The test uses uncentered sums, since the variance of a variable that is constant in the set is rounding error.
bool are_moments_graded(const MomentsView& moments, Index variable_count) {
  return are_variances_graded(get_sums_of_squares(moments, variable_count));
}

/// Sets the count and the mean of `fit`, and converts its eigenvalues from those of the scatter matrix to variances.
void finalize_fit(PcaResult& fit, const MomentsView& moments) {
  fit.unit_count = static_cast<Index>(moments(0));
  fit.mean = moments.segment(get_sum_index(0), fit.eigenvalues.size()) / std::max(moments(0), 1.0);
  fit.eigenvalues = fit.eigenvalues.cwiseMax(0) / std::max(moments(0) - 1, 1.0);
}

/// Does the work of fit_pca_to_moment_rows() for at most kBatchWidth `rows`, one in each SIMD lane.
void fit_batch(const RowMatrix& moments, std::span<const int> rows, Index variable_count, int component_count,
               std::span<PcaResult> fits) {
  BatchVector scatters(get_packed_size(variable_count), SimdBatch::Zero());
  for (Index lane = 0; lane < std::ssize(rows); ++lane) {
    for_each_scatter_entry(moments.row(rows[lane]), variable_count, [&](Index row, Index column, double value) {
      scatters[get_packed_index(row, column)](lane) = value;
    });
  }
  BatchEigenSolver solver(variable_count);
  solver.solve(scatters);
  const BatchVector& eigenvectors = solver.compute_eigenvectors(component_count);
  for (Index lane = 0; lane < std::ssize(rows); ++lane) {
    PcaResult& fit = fits[rows[lane]];
    fit.eigenvalues.resize(variable_count);
    fit.loadings.resize(variable_count, component_count);
    for (Index i = 0; i < variable_count; ++i) fit.eigenvalues(i) = solver.get_eigenvalues()[i](lane);
    for (Index i = 0; i < fit.loadings.size(); ++i) fit.loadings(i) = eigenvectors[i](lane);
    finalize_fit(fit, moments.row(rows[lane]));
  }
}

}  // namespace

Vector get_sums_of_squares(const MomentsView& moments, Index variable_count) {
  return Vector::NullaryExpr(variable_count, [&](Index j) { return moments(get_product_index(variable_count, j, j)); });
}

Vector compute_scatter_eigenvalues(const MomentsView& moments, Index variable_count) {
  const Matrix scatter = compute_lower_scatter(moments, variable_count);
  return are_moments_graded(moments, variable_count) ? compute_graded_eigenpairs(scatter).values
                                                     : compute_eigenvalues(scatter);
}

PcaResult fit_pca_to_moments(const MomentsView& moments, Index variable_count) {
  const Matrix scatter = compute_lower_scatter(moments, variable_count);
  auto [eigenvalues, eigenvectors] =
      are_moments_graded(moments, variable_count) ? compute_graded_eigenpairs(scatter) : compute_eigenpairs(scatter);
  PcaResult fit{.eigenvalues = std::move(eigenvalues), .loadings = std::move(eigenvectors)};
  finalize_fit(fit, moments);
  return fit;
}

void fit_pca_to_moment_rows(const RowMatrix& moments, std::span<const int> rows, Index variable_count,
                            int component_count, std::span<PcaResult> fits) {
  const bool is_graded =
      std::ranges::any_of(rows, [&](int row) { return are_moments_graded(moments.row(row), variable_count); });
  while (!is_graded && rows.size() > kMaxUnbatchedFitCount) {
    const Index lane_count = std::min<Index>(kBatchWidth, std::ssize(rows));
    fit_batch(moments, rows.first(lane_count), variable_count, component_count, fits);
    rows = rows.subspan(lane_count);
  }
  for (const int row : rows) fits[row] = fit_pca_to_moments(moments.row(row), variable_count);
}

bool is_graded_fit(const PcaResult& fit) {
  if (fit.loadings.cols() < fit.loadings.rows()) return false;
  return are_variances_graded(fit.loadings.cwiseAbs2().lazyProduct(fit.eigenvalues) + fit.mean.transpose().cwiseAbs2());
}

double estimate_relative_fit_cost(Index variable_count) {
  constexpr double kReferenceVariableCount = 10;
  // An eigendecomposition is cubic only asymptotically; lower-order terms matter at these sizes. The exponent is
  // empirical. It affects results, since the searches shorten themselves by this estimate instead of reading a clock.
  constexpr double kCostExponent = 2.4;
  return std::pow(std::max(1.0, static_cast<double>(variable_count) / kReferenceVariableCount), kCostExponent);
}

Vector compute_distance_coefficients(const PcaResult& fit, int component_count) {
  // With the projector P on the orthogonal complement, (z - μ)ᵀ P (z - μ) = μᵀPμ - 2 (Pμ)ᵀz + zᵀPz.
  const Index variable_count = fit.mean.size();
  Matrix projector = Matrix::Identity(variable_count, variable_count);
  if (is_graded_fit(fit)) {
    const auto complement = fit.loadings.rightCols(variable_count - component_count);
    projector.noalias() = complement * complement.transpose();
  } else {
    const auto basis = fit.loadings.leftCols(component_count);
    projector.noalias() -= basis * basis.transpose();
  }
  const Vector projected_mean = projector * fit.mean.transpose();
  Vector coefficients(get_moment_count(variable_count));
  coefficients(0) = fit.mean.dot(projected_mean);
  coefficients.segment(get_sum_index(0), variable_count) = -2 * projected_mean;
  auto product_coefficients = coefficients.tail(get_packed_size(variable_count));
  for (Index j = 0; j < variable_count; ++j) {
    for (Index i = 0; i <= j; ++i) product_coefficients(get_packed_index(j, i)) = (i == j ? 1 : 2) * projector(i, j);
  }
  return coefficients;
}

}  // namespace indicarta::sapca
