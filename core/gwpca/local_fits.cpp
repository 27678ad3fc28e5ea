#include "core/gwpca/local_fits.h"

#include <algorithm>

#include "core/stats/tolerances.h"

namespace indicarta {

Vector LocalFits::compute_share(Index first_component, Index component_count) const {
  return Vector::NullaryExpr(variances.size(), [&](Index i) {
    if (!(variances[i] > 0)) return kMissing;
    return std::min(1.0, eigenvalues.row(i).segment(first_component, component_count).sum() / variances[i]);
  });
}

namespace gwpca {
namespace {

/// Returns 0 where `mask` is 1 and NaN where it is 0. Adding it to a result makes the masked lanes missing.
SimdBatch make_missing_offsets(const SimdBatch& mask) {
  return mask.unaryExpr([](double value) { return value > 0 ? 0 : kMissing; });
}

/// Returns 1 in the lanes in which `component` has a nonzero variance, and 0 in the others.
SimdBatch make_nonzero_variance_mask(const BatchEigenSolver& solver, Index component) {
  return make_positive_mask(solver.get_eigenvalues()[component] - solver.compute_zero_threshold().max(kMinVariance));
}

/// Returns the lowest index whose absolute loading is within kLoadingTie of the largest.
SimdBatch find_winning_variables(std::span<const SimdBatch> loadings) {
  SimdBatch max_magnitude = SimdBatch::Zero();
  for (const SimdBatch& loading : loadings) max_magnitude = max_magnitude.max(loading.abs());
  SimdBatch winners = SimdBatch::Zero();
  for (Index i = std::ssize(loadings) - 1; i >= 0; --i) {
    winners += make_positive_mask(loadings[i].abs() - max_magnitude + kLoadingTie) * (static_cast<double>(i) - winners);
  }
  return winners;
}

/// Negates `loadings` in the lanes in which they point away from `component` of `global_pca`.
void align_signs(std::span<SimdBatch> loadings, const PcaResult& global_pca, Index component) {
  SimdBatch dot_product = SimdBatch::Zero();
  for (Index i = 0; i < std::ssize(loadings); ++i) dot_product += loadings[i] * global_pca.loadings(i, component);
  const SimdBatch signs = 1 - 2 * make_positive_mask(-dot_product - kLoadingTie);
  for (SimdBatch& loading : loadings) loading *= signs;
}

/// Sets `destination(rows[lane], column)` to `values[lane]` for each lane.
void scatter_lanes(const SimdBatch& values, std::span<const int> rows, Index column, auto& destination) {
  for (Index lane = 0; lane < std::ssize(rows); ++lane) destination(rows[lane], column) = values[lane];
}

void write_eigenvalues(const BatchEigenSolver& solver, std::span<const int> rows, const SimdBatch& missing_offsets,
                       LocalFits& fits) {
  const BatchVector& eigenvalues = solver.get_eigenvalues();
  SimdBatch total_variance = missing_offsets;
  for (Index j = 0; j < std::ssize(eigenvalues); ++j) {
    const SimdBatch eigenvalue = eigenvalues[j].abs() * make_nonzero_variance_mask(solver, j);
    total_variance += eigenvalue;
    if (j < fits.eigenvalues.cols()) scatter_lanes(eigenvalue + missing_offsets, rows, j, fits.eigenvalues);
  }
  scatter_lanes(total_variance, rows, 0, fits.variances);
}

void write_loadings(std::span<const SimdBatch> loadings, Index component, std::span<const int> rows,
                    const SimdBatch& missing_offsets, LocalFits& fits) {
  scatter_lanes(find_winning_variables(loadings) + missing_offsets, rows, component, fits.winning_variables);
  for (Index lane = 0; lane < std::ssize(rows); ++lane) {
    for (Index i = 0; i < std::ssize(loadings); ++i) {
      fits.loadings[component](rows[lane], i) = loadings[i][lane] + missing_offsets[lane];
    }
  }
}

}  // namespace

double estimate_local_fits_bytes(const LocalFitsShape& shape) {
  // Eigenvalues and scores; loadings and winning variables; the variance, the effective unit count and the error.
  const Index values_per_location =
      2 * shape.component_count + shape.loading_component_count * (shape.variable_count + 1) + 3;
  return 2.0 * sizeof(double) * shape.location_count * values_per_location;
}

LocalFits allocate_local_fits(const LocalFitsShape& shape) {
  const Index row_count = shape.location_count;
  const Index score_row_count = shape.has_scores ? row_count : 0;
  LocalFits fits{.eigenvalues = RowMatrix(row_count, shape.component_count),
                 .variances = Vector(row_count),
                 .winning_variables = RowMatrix(row_count, shape.loading_component_count),
                 .effective_unit_counts = Vector(row_count),
                 .scores = RowMatrix(score_row_count, shape.component_count),
                 .cv_errors = Vector(score_row_count)};
  for (Index j = 0; j < shape.loading_component_count; ++j) fits.loadings.emplace_back(row_count, shape.variable_count);
  return fits;
}

SimdBatch compute_effective_unit_counts(const WindowSizes& sizes, bool includes_center_unit) {
  // An empty window gets 0 instead of 0 / 0.
  constexpr double kMinDivisor = 1e-290;
  const double center_weight = includes_center_unit ? 1 : 0;
  return (sizes.weight_sums + center_weight).square() / (sizes.squared_weight_sums + center_weight).max(kMinDivisor);
}

void write_local_fits(WindowEstimator& estimator, const PcaResult& global_pca, std::span<const int> rows,
                      const SimdBatch& valid_mask, const SimdBatch& effective_unit_counts, LocalFits& fits) {
  LocalPcaSolver& solver = estimator.pca_solver;
  const SimdBatch missing_offsets = make_missing_offsets(valid_mask);
  write_eigenvalues(solver.eigen_solver, rows, missing_offsets, fits);
  scatter_lanes(effective_unit_counts + missing_offsets, rows, 0, fits.effective_unit_counts);

  const Index m = global_pca.eigenvalues.size();
  const Index score_count = fits.scores.rows() > 0 ? fits.scores.cols() : 0;
  const Index loading_component_count = std::ssize(fits.loadings);
  const Index eigenvector_count = std::max(score_count, loading_component_count);
  std::span<const SimdBatch> deviations;
  if (score_count > 0) deviations = solver.compute_deviations(estimator.moments, estimator.query_values);
  BatchVector& eigenvectors = solver.eigen_solver.compute_eigenvectors(eigenvector_count);
  for (Index j = 0; j < eigenvector_count; ++j) {
    const auto loadings = std::span(eigenvectors).subspan(j * m, m);
    align_signs(loadings, global_pca, j);
    const SimdBatch nonzero_variance_mask = make_nonzero_variance_mask(solver.eigen_solver, j);
    if (j < score_count) {
      SimdBatch score = SimdBatch::Zero();
      for (Index i = 0; i < m; ++i) score += loadings[i] * deviations[i];
      scatter_lanes(score * nonzero_variance_mask + missing_offsets, rows, j, fits.scores);
    }
    if (j < loading_component_count) {
      write_loadings(loadings, j, rows, make_missing_offsets(valid_mask * nonzero_variance_mask), fits);
    }
  }
}

}  // namespace gwpca
}  // namespace indicarta
