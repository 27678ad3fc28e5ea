#pragma once

#include "core/base/execution.h"
#include "core/clustering/kmeans/weighted_points.h"

namespace indicarta::clustering {

/// Returns the centers of a local optimum near `initial_centers`, which should already be close to one.
///
/// Each of up to `max_round_count` rounds applies Hartigan's method only to the points nearest to a boundary between
/// clusters, which costs a fraction of the passes over all points that it replaces. There must be at least two centers.
[[nodiscard]] RowMatrix refine_boundary_points(const WeightedPoints& data, const RowMatrix& initial_centers,
                                               int max_round_count, const Execution& execution);

}  // namespace indicarta::clustering
