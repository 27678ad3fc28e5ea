#include "core/gwpca/gwpca.h"
#include "core/gwpca/gwpca_grid.h"
#include "tests/bench/export.h"

namespace indicarta::bench {

/// Runs fit_gwpca() on the n × m matrix `z`, and returns the bandwidth used. A `bandwidth` or `component_count` of 0 is
/// automatic. It writes n `first_eigenvalues` and, if `simulation_count` is positive, the observed `test_statistic`.
BENCH_EXPORT double run_gwpca(const double* z, const double* coordinates, std::int64_t n, std::int64_t m,
                              std::int64_t kernel, std::int64_t is_adaptive, double bandwidth,
                              std::int64_t component_count, std::int64_t is_robust, std::int64_t simulation_count,
                              std::int64_t thread_count, double* first_eigenvalues, double* test_statistic) {
  GwpcaOptions options{.window = {.kernel = static_cast<Kernel>(kernel), .is_adaptive = is_adaptive != 0},
                       .is_robust = is_robust != 0,
                       .simulation_count = static_cast<int>(simulation_count)};
  if (bandwidth > 0) options.bandwidth = bandwidth;
  if (component_count > 0) options.component_count = static_cast<int>(component_count);
  const GwpcaResult result =
      fit_gwpca(make_matrix(z, n, m), make_sites(coordinates, n), options, Execution(static_cast<int>(thread_count)));
  Vector::Map(first_eigenvalues, n) = result.fits.eigenvalues.col(0);
  if (result.stationarity) *test_statistic = result.stationarity->observed_statistic;
  return result.setup.bandwidth;
}

/// Runs fit_gwpca_grid() on correlations with a fixed Gaussian kernel, and returns 0. It writes all m `eigenvalues` of
/// each cell.
BENCH_EXPORT double run_gwpca_grid(const double* z, const double* coordinates, std::int64_t n, std::int64_t m,
                                   double bandwidth, double left, double top, double cell_size,
                                   std::int64_t column_count, std::int64_t row_count, std::int64_t thread_count,
                                   double* eigenvalues) {
  const GwpcaOptions options{.window = {.kernel = Kernel::kGaussian, .is_adaptive = false, .uses_correlation = true},
                             .bandwidth = bandwidth,
                             .component_count = static_cast<int>(m)};
  const CellGrid grid{
      .top_left = {left, top}, .cell_size = cell_size, .column_count = column_count, .row_count = row_count};
  const GwpcaGridResult result =
      fit_gwpca_grid(make_matrix(z, n, m), make_sites(coordinates, n), grid,
                     /*min_effective_count=*/0, options, Execution(static_cast<int>(thread_count)));
  RowMatrix::Map(eigenvalues, column_count * row_count, m) = result.fits.eigenvalues;
  return 0;
}

}  // namespace indicarta::bench
