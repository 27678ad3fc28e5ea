#include "core/sapca/stationarity/stationarity_test.h"
#include "tests/bench/export.h"

using namespace indicarta;

/// Runs test_loading_stationarity() on a graph in CSR format, and returns the p-value. It writes z, the significance
/// level and the number of replicated variables to `statistics`.
BENCH_EXPORT double run_stationarity_test(const double* z, std::int64_t unit_count, std::int64_t variable_count,
                                          const std::int64_t* row_offsets, const int* column_indices,
                                          const double* coordinates, std::int64_t thread_count, double* statistics) {
  const Graph graph{.row_offsets = {row_offsets, row_offsets + unit_count + 1},
                    .column_indices = {column_indices, column_indices + row_offsets[unit_count]}};
  const StationarityTest test =
      test_loading_stationarity(bench::make_matrix(z, unit_count, variable_count), graph,
                                bench::make_sites(coordinates, unit_count), Execution(static_cast<int>(thread_count)));
  statistics[0] = test.z;
  statistics[1] = test.significance_level;
  statistics[2] = static_cast<double>(test.replicated_variables.size());
  return test.p_value;
}
