#pragma once

#include "core/base/execution.h"
#include "core/clustering/kmeans/weighted_points.h"

/// The choice of initial centers for k-means. Each row of a matrix of centers is one center.
namespace indicarta::clustering {

/// Returns `centers`, which may be empty, with `added_count` more centers from greedy k-means++. Each new center is the
/// best of a few points that are drawn with probability proportional to the squared distance to the nearest center.
[[nodiscard]] RowMatrix add_centers(const WeightedPoints& data, RowMatrix centers, int added_count, Random random,
                                    const Execution& execution);

/// Returns `centers` with `swap_count` of them removed at random and replaced by add_centers(). The closer a center is
/// to another center, the more likely it is to be removed.
[[nodiscard]] RowMatrix swap_centers(const WeightedPoints& data, const RowMatrix& centers, int swap_count,
                                     Random random, const Execution& execution);

}  // namespace indicarta::clustering
