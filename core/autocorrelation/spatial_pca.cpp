#include "core/autocorrelation/spatial_pca.h"

#include "core/stats/cross_products.h"
#include "core/stats/graded_eigen.h"
#include "core/stats/pca.h"

namespace indicarta {
namespace {

/// Cancellation is also checked at each unit with a higher degree, because a block of those takes long.
constexpr Index kMaxUncheckedDegree = 100;
/// A component is dropped if its variance is at most this proportion of the variance that uncorrelated variables would
/// give it. The test is relative to each component, so that a variable on a small scale is not dropped.
constexpr double kMinRelativeComponentVariance = 1e-12;

/// Returns the m × 2m matrix [Zᵀ Z, Zᵀ W Z] / (n - 1), where W holds the row-standardized weights of `graph`.
Matrix compute_lagged_covariances(const RowMatrix& z, const Graph& graph, const Execution& execution) {
  const Index m = z.cols();
  const auto load_values_and_lags = [&](Index first_unit, Eigen::Ref<RowMatrix> block) {
    block.leftCols(m) = z.middleRows(first_unit, block.rows());
    block.rightCols(m).setZero();
    for (Index i = 0; i < block.rows(); ++i) {
      const Index unit = first_unit + i;
      if (graph.get_degree(unit) > kMaxUncheckedDegree) execution.throw_if_cancelled();
      auto lag = block.row(i).tail(m);
      for (const int neighbor : graph.get_neighbors(unit)) lag += z.row(neighbor);
      lag /= static_cast<double>(std::max<Index>(graph.get_degree(unit), 1));
    }
  };
  const Matrix products = compute_cross_products(z.rows(), 2 * m, load_values_and_lags, execution);
  return products.topRows(m) / static_cast<double>(z.rows() - 1);
}

}  // namespace

SpatialPcaResult fit_spatial_pca(const RowMatrix& z, const Graph& graph, const Execution& execution) {
  require_links(graph);
  const Index m = z.cols();
  const Matrix covariances = compute_lagged_covariances(z, graph, execution);
  const Matrix covariance = covariances.leftCols(m);
  const Matrix lag_covariance = covariances.rightCols(m);
  const Matrix symmetric_part = (lag_covariance + lag_covariance.transpose()) / 2;
  const EigenPairs eigenpairs = are_variances_graded(covariance.diagonal()) ? compute_graded_eigenpairs(symmetric_part)
                                                                            : compute_eigenpairs(symmetric_part);

  Vector variances(m);
  std::vector<int> retained_components;
  for (int j = 0; j < m; ++j) {
    const Vector loadings = eigenpairs.vectors.col(j);
    variances(j) = loadings.dot(covariance * loadings);
    const double uncorrelated_variance = loadings.cwiseAbs2().dot(covariance.diagonal());
    if (variances(j) > kMinRelativeComponentVariance * uncorrelated_variance) retained_components.push_back(j);
  }
  SpatialPcaResult result{.eigenvalues = eigenpairs.values(retained_components),
                          .variances = variances(retained_components),
                          .loadings = eigenpairs.vectors(Eigen::placeholders::all, retained_components)};
  result.moran_i = result.eigenvalues.cwiseQuotient(result.variances);
  orient_loadings(result.loadings);
  return result;
}

}  // namespace indicarta
