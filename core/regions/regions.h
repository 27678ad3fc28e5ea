#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/base/execution.h"
#include "core/base/partition.h"
#include "core/base/random.h"
#include "core/geometry/sites.h"
#include "core/neighbors/graph.h"

namespace indicarta {

/// The codes of the InputErrors that find_regions() throws.
enum class RegionErrorCode {
  /// `region_count` exceeds the number of units.
  kTooManyRegions,
  /// No partition was found in which every region reaches `min_bound`. The message gives the largest bound that works.
  kBoundTooHigh,
  /// Fewer than `region_count` units have a positive bound value, so no positive `min_bound` works.
  kTooFewPositiveBoundValues,
  /// A bound value is negative or not finite.
  kNegativeBoundValue,
  /// The working data exceeds the available memory.
  kOutOfMemory,
};

struct RegionOptions {
  /// The number of regions, at least 1. Without it there are as many as `min_bound` allows (max-p).
  std::optional<int> region_count;
  /// The total of the bound values that each region must reach. 0 is no bound.
  double min_bound = 0;
  /// The non-negative weight of the boundary term of the objective. 0 minimizes the within sum of squares alone.
  double compactness = 1;
  /// A positive factor on the length of the search.
  double effort = 1;
  Seed seed = 0;
};

struct RegionResult {
  /// The regions, labeled in descending order of size.
  Partition partition;
  /// The links that were added between disconnected parts and lie inside one region. Each is a unit of the smaller
  /// part and the unit that it joined.
  std::vector<std::pair<int, int>> bridges;
  /// For max-p, an upper bound on the number of regions. Otherwise 0.
  int max_region_count = 0;
};

/// Partitions the units into connected regions with similar rows of `z`, as docs/regions-method.md describes.
///
/// The links of `graph` count in either direction. `sites` only determine the bridges between its disconnected parts.
/// `bound_values` has one value for each unit, or is empty if there is no bound. The result does not depend on the
/// thread count. Time and memory are about linear in the size of `z` and `graph`.
[[nodiscard]] RegionResult find_regions(const RowMatrix& z, const Graph& graph, const Sites& sites,
                                        const Vector& bound_values, const RegionOptions& options,
                                        const Execution& execution = {});

/// Returns the total of the units' `values` in each region.
[[nodiscard]] Vector sum_by_region(const Vector& values, const Partition& partition);

}  // namespace indicarta
