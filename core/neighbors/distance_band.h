#pragma once

#include "core/base/execution.h"
#include "core/geometry/sites.h"
#include "core/neighbors/graph.h"

namespace indicarta {

struct MostRemoteUnit {
  int unit = 0;
  /// The distance from `unit` to the nearest other unit, which is the smallest distance band that leaves no island.
  double distance = 0;
};

/// Returns the unit that is farthest from its nearest other unit. With fewer than two sites, the distance is 0.
[[nodiscard]] MostRemoteUnit find_most_remote_unit(const Sites& sites, const Execution& execution = {});

/// Rounds `distance` to a number that logs and dialogs show exactly: one of at most 10 significant digits and, from 1
/// on, at most 6 decimals. With the result, build_distance_graph() links every pair that is `distance` apart.
[[nodiscard]] double round_up_distance(double distance);

/// Links each pair of units whose sites are at most `distance` apart, in the unit of Sites::compute_distance(). An
/// excess of a billionth, or of the coordinates' rounding error, is allowed, so that a grid's tied pairs are all
/// linked.
///
/// The links are counted before they are allocated. Throws InputError with NeighborErrorCode::kTooManyDistancePairs as
/// soon as they exceed the free memory, or both 10 million pairs and 1,000 neighbors for each unit.
[[nodiscard]] Graph build_distance_graph(const Sites& sites, double distance, const Execution& execution = {});

}  // namespace indicarta
