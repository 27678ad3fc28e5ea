#pragma once

#include "core/base/random.h"
#include "core/clustering/packed_points.h"

namespace indicarta::clustering {

/// The input of one k-means run: all units, or a sample in which point i represents `weights(i)` units.
struct WeightedPoints {
  PackedPoints points;
  /// This is padded with ones to a multiple of kBatchWidth.
  Eigen::ArrayXd weights;
};

/// Returns `points` with weight 1 for each point.
[[nodiscard]] WeightedPoints make_weighted_points(PackedPoints points);

/// Returns every row of `points`, with weight 1.
[[nodiscard]] WeightedPoints pack_all_points(const RowMatrix& points);

/// Returns a Poisson sample of about `sample_size` rows, each weighted by the inverse of its inclusion probability.
///
/// Half of the probability is uniform, and half is proportional to the squared distance to the mean, so that a few
/// distant units, which may form a cluster of their own, are not missed.
[[nodiscard]] WeightedPoints draw_importance_sample(const RowMatrix& points, Index sample_size, Random random);

/// Returns each row's squared distance to the mean of all rows.
[[nodiscard]] Eigen::ArrayXd compute_squared_distances_to_mean(const RowMatrix& points);

}  // namespace indicarta::clustering
