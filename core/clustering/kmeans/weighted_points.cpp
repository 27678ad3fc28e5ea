#include "core/clustering/kmeans/weighted_points.h"

#include <algorithm>

#include "core/base/partition.h"

namespace indicarta::clustering {

WeightedPoints make_weighted_points(PackedPoints points) {
  const Index padded_size = get_padded_size(points.size());
  return {.points = std::move(points), .weights = Eigen::ArrayXd::Ones(padded_size)};
}

WeightedPoints pack_all_points(const RowMatrix& points) {
  return make_weighted_points(PackedPoints(points, make_index_range(points.rows())));
}

WeightedPoints draw_importance_sample(const RowMatrix& points, Index sample_size, Random random) {
  const Eigen::ArrayXd squared_distances = compute_squared_distances_to_mean(points);
  const double mean_square = std::max(squared_distances.mean(), std::numeric_limits<double>::min());
  const Eigen::ArrayXd probabilities =
      ((squared_distances / mean_square + 1) * (0.5 * sample_size / points.rows())).min(1.0);
  std::vector<int> rows;
  for (int i = 0; i < points.rows(); ++i) {
    if (random.next_uniform() < probabilities(i)) rows.push_back(i);
  }
  // Hartigan's method converges more slowly on sorted rows.
  random.shuffle(rows);
  WeightedPoints sample = make_weighted_points(PackedPoints(points, rows));
  sample.weights.head(std::ssize(rows)) = probabilities(rows).inverse();
  return sample;
}

Eigen::ArrayXd compute_squared_distances_to_mean(const RowMatrix& points) {
  RowVector mean = RowVector::Zero(points.cols());
  for (const auto point : points.rowwise()) mean += point;
  mean /= static_cast<double>(points.rows());
  return (points.rowwise() - mean).rowwise().squaredNorm();
}

}  // namespace indicarta::clustering
