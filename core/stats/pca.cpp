#include "core/stats/pca.h"

#include <algorithm>
#include <cmath>

#include "core/stats/cross_products.h"
#include "core/stats/graded_eigen.h"
#include "core/stats/tolerances.h"

namespace indicarta {
namespace {

/// An eigenvalue must exceed the mean by this relative margin, so that rounding error does not make Kaiser's rule
/// retain one of several equal eigenvalues.
constexpr double kKaiserMargin = 1e-12;

/// Returns the loading with the largest magnitude, or the first of several that are tied.
double find_dominant_loading(const Vector& loadings) {
  const double max_magnitude = loadings.cwiseAbs().maxCoeff();
  const auto is_dominant = [&](double loading) { return std::abs(loading) > max_magnitude - kLoadingTie; };
  return *std::find_if(loadings.begin(), loadings.end(), is_dominant);
}

/// Returns the mean of the given `rows` of `z`. It sums the offsets from the first row, so that the mean of a constant
/// variable is exact.
RowVector compute_shifted_mean(const RowMatrix& z, std::span<const int> rows) {
  RowVector offset_sum = RowVector::Zero(z.cols());
  for (const int row : rows) offset_sum += z.row(row) - z.row(rows[0]);
  return z.row(rows[0]) + offset_sum / std::ssize(rows);
}

/// Returns the eigenpairs of `covariance`. An eigenvalue that is within rounding error of 0 is exactly 0.
EigenPairs decompose_covariance(const Matrix& covariance) {
  const bool is_graded = are_variances_graded(covariance.diagonal());
  EigenPairs pairs = is_graded ? compute_graded_eigenpairs(covariance) : compute_eigenpairs(covariance);
  const double threshold = is_graded ? 0 : get_eigenvalue_floor(covariance.rows()) * pairs.values(0);
  for (double& eigenvalue : pairs.values) eigenvalue = eigenvalue > threshold ? eigenvalue : 0;
  return pairs;
}

}  // namespace

double PcaResult::get_explained_share(Index component_count) const {
  return eigenvalues(0) > 0 ? std::min(1.0, eigenvalues.head(component_count).sum() / eigenvalues.sum()) : kMissing;
}

double PcaResult::get_residual_sum(Index component_count) const {
  return eigenvalues.tail(eigenvalues.size() - component_count).sum() * static_cast<double>(unit_count - 1);
}

Matrix compute_scatter_matrix(const RowMatrix& z, std::span<const int> rows, const RowVector& center) {
  const auto load_centered_rows = [&](Index first_row, Eigen::Ref<RowMatrix> block) {
    for (Index i = 0; i < block.rows(); ++i) block.row(i) = z.row(rows[first_row + i]) - center;
  };
  return compute_cross_products(std::ssize(rows), z.cols(), load_centered_rows);
}

PcaResult fit_pca(const RowMatrix& z, std::span<const int> rows) {
  const Index unit_count = std::ssize(rows);
  const RowVector mean = compute_shifted_mean(z, rows);
  const Matrix covariance = compute_scatter_matrix(z, rows, mean) / std::max<Index>(unit_count - 1, 1);
  auto [eigenvalues, loadings] = decompose_covariance(covariance);
  orient_loadings(loadings);
  return {.unit_count = unit_count, .mean = mean, .eigenvalues = eigenvalues, .loadings = loadings};
}

PcaResult fit_pca(const RowMatrix& z) { return fit_pca(z, make_index_range(z.rows())); }

std::vector<PcaResult> fit_group_pca(const RowMatrix& z, const Partition& partition, const PcaResult& global_fit,
                                     const Execution& execution) {
  const auto members = partition.list_group_members();
  std::vector<PcaResult> group_fits(partition.group_count);
  execution.parallel_for(partition.group_count, [&](Index group, int) {
    group_fits[group] = fit_pca(z, members[group]);
    align_loadings(group_fits[group].loadings, global_fit.loadings);
  });
  return group_fits;
}

int count_kaiser_components(const Vector& eigenvalues) {
  const Index above_mean_count = (eigenvalues.array() > eigenvalues.mean() * (1 + kKaiserMargin)).count();
  return static_cast<int>(std::max<Index>(1, std::min(above_mean_count, eigenvalues.size() - 1)));
}

void orient_loadings(Matrix& loadings) {
  for (Index j = 0; j < loadings.cols(); ++j) {
    const double sum = loadings.col(j).sum();
    const double direction = j == 0 && std::abs(sum) > kLoadingTie ? sum : find_dominant_loading(loadings.col(j));
    if (direction < 0) loadings.col(j) *= -1;
  }
}

void align_loadings(Matrix& loadings, const Matrix& reference) {
  for (Index j = 0; j < loadings.cols(); ++j) {
    if (loadings.col(j).dot(reference.col(j)) < -kLoadingTie) loadings.col(j) *= -1;
  }
}

Projection project_units(const RowMatrix& z, std::span<const int> labels, std::span<const PcaResult> group_fits,
                         Index component_count) {
  Projection projection{.scores = RowMatrix::Constant(z.rows(), component_count, kMissing),
                        .residuals = Vector::Constant(z.rows(), kMissing)};
  Vector residual(z.cols());
  for (Index i = 0; i < z.rows(); ++i) {
    if (labels[i] == Partition::kNone) continue;
    const PcaResult& fit = group_fits[labels[i]];
    residual = z.row(i) - fit.mean;
    for (Index j = 0; j < component_count; ++j) projection.scores(i, j) = fit.loadings.col(j).dot(residual);
    for (Index j = 0; j < component_count; ++j) residual -= projection.scores(i, j) * fit.loadings.col(j);
    projection.residuals(i) = residual.squaredNorm();
  }
  return projection;
}

Projection project_units(const RowMatrix& z, const PcaResult& fit, Index component_count) {
  return project_units(z, std::vector<int>(z.rows(), 0), {&fit, 1}, component_count);
}

}  // namespace indicarta
