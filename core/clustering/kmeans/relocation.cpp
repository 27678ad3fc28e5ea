#include "core/clustering/kmeans/relocation.h"

#include <algorithm>

namespace indicarta::clustering {
namespace {

/// A Hartigan move must gain more than rounding error could, or identical rows would alternate between clusters
/// forever. The first tolerance is relative to the squared distance. The second is relative to the squared norm of the
/// center, and covers the rounding error of the mean where that distance should be zero.
constexpr double kDistanceTolerance = 1e-12;
constexpr double kCenterTolerance = 1e-20;

/// The insertion factor of an empty cluster is 0, and is raised to this because 0 times infinity is NaN.
constexpr double kMinInsertionFactor = 1e-100;

struct LabelChange {
  int point;
  int new_label;
};

/// Returns the cluster to which moving the point in `lane` lowers the sum of squares most, or `label` if none does.
///
/// For a point of weight w at squared distance d from the mean of a cluster of total weight W, removing the point saves
/// w d W / (W - w), and inserting it adds w d W / (W + w). The common factor w is omitted.
int find_best_cluster(const ClusterState& state, const CenterDistances& distances, Index lane, int label,
                      double weight) {
  const double own_distance = distances.get_own_distances()(lane) * (1 - kDistanceTolerance) -
                              kCenterTolerance * state.centers.row(label).squaredNorm();
  double min_cost = own_distance * state.total_weights(label) / (state.total_weights(label) - weight);
  int best_cluster = label;
  for (int k = 0; k < state.get_cluster_count(); ++k) {
    const double insertion_cost =
        distances.get_other_distances(lane)(k) * state.total_weights(k) / (state.total_weights(k) + weight);
    if (insertion_cost < min_cost) {
      min_cost = insertion_cost;
      best_cluster = k;
    }
  }
  return best_cluster;
}

/// Performs one pass of Forgy's, Jancey's or Wishart's method, and returns whether any label changed.
bool run_lloyd_pass(const WeightedPoints& data, const KMeansOptions& options, ClusterState& state,
                    std::vector<int>& labels, const Execution& execution) {
  const bool has_changed = assign_points(data, *options.radius, state, labels, execution);
  if (!has_changed) return false;
  for (int k = 0; k < state.get_cluster_count(); ++k) {
    if (options.method == KMeansMethod::kWishart && state.total_weights(k) < *options.min_cluster_size) {
      // No point is assigned to a center at infinity, so this dissolves the cluster permanently.
      if (state.point_counts[k] > 0) std::ranges::replace(labels, k, Partition::kNone);
      state.point_counts[k] = 0;
      state.centers.row(k).setConstant(kInfinity);
    } else if (options.method == KMeansMethod::kJancey && state.point_counts[k] > 0) {
      state.centers.row(k) +=
          options.alpha * (state.weighted_sums.row(k) / state.total_weights(k) - state.centers.row(k));
    } else {
      state.update_center(k);
    }
  }
  return true;
}

}  // namespace

bool assign_points(const WeightedPoints& data, double radius, ClusterState& state, std::vector<int>& labels,
                   const Execution& execution) {
  const Index batch_count = data.points.get_batch_count();
  std::vector<std::vector<LabelChange>> changes_of_task(batch_count / kBatchesPerTask + 1);
  execution.parallel_for_blocks(batch_count, kBatchesPerTask, [&](Index begin, Index end, int) {
    CenterDistances distances(data.points, state.centers);
    for (Index batch = begin; batch < end; ++batch) {
      distances.compute_batch(batch, labels);
      const SimdBatch& own_distances = distances.get_own_distances();
      const SimdBatch other_distances = distances.find_min_other_distances();
      for (Index lane = 0; lane < data.points.count_used_lanes(batch); ++lane) {
        const auto point = static_cast<int>(batch * kBatchWidth + lane);
        int label = labels[point];
        if (std::min(other_distances(lane), own_distances(lane)) > radius * radius) {
          label = Partition::kNone;
        } else if (other_distances(lane) < own_distances(lane)) {
          distances.get_other_distances(lane).minCoeff(&label);
        }
        if (label != labels[point]) changes_of_task[begin / kBatchesPerTask].emplace_back(point, label);
      }
    }
  });
  // The changes are applied in point order, so the rounding of the totals does not depend on the thread count.
  bool has_changed = false;
  for (const auto& changes : changes_of_task) {
    for (const auto& [point, new_label] : changes) {
      state.move_point(data, point, labels[point], new_label);
      labels[point] = new_label;
      has_changed = true;
    }
  }
  return has_changed;
}

bool run_hartigan_pass(const WeightedPoints& data, ClusterState& state, std::vector<int>& labels,
                       const Execution& execution) {
  CenterDistances distances(data.points, state.centers);
  bool has_moved = false;
  for (Index batch = 0; batch < data.points.get_batch_count(); ++batch) {
    if (batch % kBatchesPerTask == 0) execution.throw_if_cancelled();
    // The largest weight of the batch gives a lower bound on each point's cost of insertion into another cluster.
    // For most points that bound exceeds the gain of removal, so find_best_cluster() is not needed.
    const double max_weight = get_batch(data.weights, batch).maxCoeff();
    const auto compute_insertion_bounds = [&, max_weight] {
      distances.compute_batch(batch, labels);
      return distances.find_min_other_distances([&](Index k) {
        return std::max(state.total_weights(k) / (state.total_weights(k) + max_weight), kMinInsertionFactor);
      });
    };
    SimdBatch insertion_bounds = compute_insertion_bounds();
    for (Index lane = 0; lane < data.points.count_used_lanes(batch); ++lane) {
      const Index point = batch * kBatchWidth + lane;
      const int label = labels[point];
      const double weight = data.weights(point);
      const double cluster_weight = state.total_weights(label);
      const bool cannot_gain =
          insertion_bounds(lane) * (cluster_weight - weight) >= distances.get_own_distances()(lane) * cluster_weight;
      if (cannot_gain || state.point_counts[label] == 1) continue;
      const int new_label = find_best_cluster(state, distances, lane, label, weight);
      if (new_label == label) continue;
      labels[point] = new_label;
      state.move_point(data, point, label, new_label);
      state.update_center(label);
      state.update_center(new_label);
      insertion_bounds = compute_insertion_bounds();
      has_moved = true;
    }
  }
  return has_moved;
}

RelocationResult run_relocation(const WeightedPoints& data, const RowMatrix& initial_centers,
                                const KMeansOptions& options, const Execution& execution) {
  const Execution pass_execution = execution.without_progress();
  ClusterState state(initial_centers);
  RelocationResult result{.labels = std::vector<int>(data.points.size(), Partition::kNone)};
  const bool is_hartigan = options.method == KMeansMethod::kHartigan;
  if (is_hartigan) {
    assign_points(data, kInfinity, state, result.labels, pass_execution);
    state.update_centers();
  }
  while (!result.converged && result.iteration_count < options.max_iterations) {
    const bool has_changed = is_hartigan ? run_hartigan_pass(data, state, result.labels, pass_execution)
                                         : run_lloyd_pass(data, options, state, result.labels, pass_execution);
    result.converged = !has_changed;
    ++result.iteration_count;
    execution.report_progress(static_cast<double>(result.iteration_count) / options.max_iterations);
  }
  state.update_centers();
  result.centers = std::move(state.centers);
  return result;
}

double compute_capped_wss(const WeightedPoints& data, const RowMatrix& centers, double radius,
                          const Execution& execution) {
  double wss = 0;
  for (Index batch = 0; batch < data.points.get_batch_count(); ++batch) {
    if (batch % kBatchesPerTask == 0) execution.throw_if_cancelled();
    SimdBatch min_distances = SimdBatch::Constant(radius * radius);
    for (const auto center : centers.rowwise()) {
      min_distances = min_distances.min(data.points.compute_squared_distances(batch, center.data()));
    }
    wss += (min_distances * get_batch(data.weights, batch)).head(data.points.count_used_lanes(batch)).sum();
  }
  return wss;
}

}  // namespace indicarta::clustering
