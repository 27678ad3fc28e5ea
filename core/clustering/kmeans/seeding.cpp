#include "core/clustering/kmeans/seeding.h"

#include <algorithm>
#include <numeric>

#include "core/base/partition.h"

namespace indicarta::clustering {
namespace {

/// Returns an index with probability proportional to its weight. `cumulative_weights` holds the prefix sums.
Index draw_weighted_index(const std::vector<double>& cumulative_weights, Random& random) {
  const double threshold = random.next_uniform() * cumulative_weights.back();
  const auto position = std::upper_bound(cumulative_weights.begin(), cumulative_weights.end() - 1, threshold);
  return position - cumulative_weights.begin();
}

}  // namespace

RowMatrix add_centers(const WeightedPoints& data, RowMatrix centers, int added_count, Random random,
                      const Execution& execution) {
  const PackedPoints& points = data.points;
  // The cost of a point is its weighted squared distance to the nearest center.
  Eigen::ArrayXd costs = Eigen::ArrayXd::Constant(data.weights.size(), kInfinity);
  const auto compute_costs_with_center = [&](const double* center, Eigen::ArrayXd& new_costs) {
    for (Index batch = 0; batch < points.get_batch_count(); ++batch) {
      const SimdBatch squared_distances = points.compute_squared_distances(batch, center);
      get_batch(new_costs, batch) = get_batch(costs, batch).min(squared_distances * get_batch(data.weights, batch));
    }
  };
  for (const auto center : centers.rowwise()) compute_costs_with_center(center.data(), costs);

  const Index cluster_count = centers.rows() + added_count;
  centers.conservativeResize(cluster_count, points.get_dimension_count());
  // 2 + ln(K) candidates for each center is the usual choice for greedy k-means++, as in scikit-learn.
  const int greedy_candidate_count = 2 + static_cast<int>(std::log(cluster_count));
  Eigen::ArrayXd candidate_costs = costs;
  Eigen::ArrayXd best_costs = costs;
  std::vector<double> cumulative_weights(points.size());
  for (Index k = cluster_count - added_count; k < cluster_count; ++k) {
    // The first center is a single draw in proportion to the weights of the points.
    const double* sampling_weights = k == 0 ? data.weights.data() : costs.data();
    const int candidate_count = k == 0 ? 1 : greedy_candidate_count;
    std::partial_sum(sampling_weights, sampling_weights + points.size(), cumulative_weights.begin());
    double min_total_cost = kInfinity;
    for (int i = 0; i < candidate_count; ++i) {
      const RowVector candidate = points[draw_weighted_index(cumulative_weights, random)];
      compute_costs_with_center(candidate.data(), candidate_costs);
      if (const double total_cost = candidate_costs.head(points.size()).sum(); total_cost < min_total_cost) {
        min_total_cost = total_cost;
        centers.row(k) = candidate;
        best_costs.swap(candidate_costs);
      }
    }
    costs.swap(best_costs);
    execution.throw_if_cancelled();
  }
  return centers;
}

RowMatrix swap_centers(const WeightedPoints& data, const RowMatrix& centers, int swap_count, Random random,
                       const Execution& execution) {
  // A center's priority is its squared distance to the nearest other center, times a uniform random number.
  Eigen::ArrayXd priorities = Eigen::ArrayXd::Constant(centers.rows(), kInfinity);
  for (Index k = 0; k < centers.rows(); ++k) {
    for (Index other = 0; other < centers.rows(); ++other) {
      if (other != k) priorities(k) = std::min(priorities(k), compute_squared_distance(centers, k, other));
    }
    priorities(k) *= random.next_uniform();
    execution.throw_if_cancelled();
  }
  auto kept_rows = make_index_range(centers.rows());
  std::ranges::stable_sort(kept_rows, std::greater(), [&](int k) { return priorities(k); });
  kept_rows.resize(kept_rows.size() - swap_count);
  return add_centers(data, centers(kept_rows, Eigen::placeholders::all), swap_count, random, execution);
}

}  // namespace indicarta::clustering
