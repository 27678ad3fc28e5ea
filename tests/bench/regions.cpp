#include "core/regions/regions.h"

#include <algorithm>
#include <cstdio>

#include "core/base/errors.h"
#include "tests/bench/export.h"

using namespace indicarta;
using std::int64_t;

/// Writes the region of each unit to `labels`, and returns the number of regions. A `region_count` of 0 selects max-p.
/// If the input is refused, it prints the message and returns 0.
BENCH_EXPORT double label_regions(const double* values, int64_t unit_count, int64_t variable_count, const double* xy,
                                  const std::pair<int, int>* neighbor_pairs, int64_t pair_count,
                                  const double* bound_values, double min_bound, int64_t region_count,
                                  double compactness, int64_t seed, int64_t thread_count, int* labels) {
  const RegionOptions options{.region_count = region_count > 0 ? std::optional<int>(region_count) : std::nullopt,
                              .min_bound = min_bound,
                              .compactness = compactness,
                              .seed = static_cast<Seed>(seed)};
  try {
    const RegionResult result = find_regions(bench::make_matrix(values, unit_count, variable_count),
                                             build_symmetric_graph(unit_count, std::span(neighbor_pairs, pair_count)),
                                             bench::make_sites(xy, unit_count), Vector::Map(bound_values, unit_count),
                                             options, Execution(static_cast<int>(thread_count)));
    std::ranges::copy(result.partition.labels, labels);
    return result.partition.group_count;
  } catch (const InputError& error) {
    std::puts(error.what());
    return 0;
  }
}
