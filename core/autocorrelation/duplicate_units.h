#pragma once

#include <vector>

#include "core/base/random.h"
#include "core/geometry/sites.h"

/// Detection of exact duplicates; ReplicationDetector finds approximate ones. The units must be sorted along a Hilbert
/// curve, and then by site and by values, so that duplicates are consecutive.
namespace indicarta {

/// Returns the units that have the same site and the same row of `values` as an earlier unit.
[[nodiscard]] std::vector<Index> find_coincident_duplicates(const RowMatrix& values, const Sites& sites);

/// Returns whether enough units are exact duplicates of a nearby unit to invalidate a permutation test.
[[nodiscard]] bool has_local_duplicates(const RowMatrix& values, const Sites& sites, Seed seed);

}  // namespace indicarta
