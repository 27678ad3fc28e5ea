#include <algorithm>
#include <ranges>

#include "core/clustering/hierarchical/tree_builders.h"
#include "core/clustering/packed_points.h"

namespace indicarta::clustering {
namespace {

/// Inherited distance sums are differences, which lose significant digits to cancellation once distant outliers have
/// been split off. They are recomputed when the diameter has shrunk by this factor, which is a loss of about three
/// digits. The value is empirical, and trades precision against the O(n^2) time of recomputing.
constexpr double kMinDiameterRatio = 1e-3;

/// A cluster that has yet to be split. There is no distance matrix: the arrays, which are indexed like `rows`, are
/// inherited from the parent cluster or computed by compute_distance_sums().
struct PendingCluster {
  std::vector<int> rows;
  /// The sum of each row's distances to the units of the cluster. It is empty if it has not been computed.
  Eigen::ArrayXd distance_sums;
  /// An upper bound on each row's maximum distance to the rows before it.
  Eigen::ArrayXd max_distance_bounds;
  /// The diameter of the cluster, or of its ancestor, for which compute_distance_sums() last ran.
  double reference_diameter = 0;
};

/// The result of splitting a cluster whose diameter is `diameter`.
struct ClusterSplit {
  double diameter = 0;
  PendingCluster splinter;
  PendingCluster remainder;
};

/// Returns the index of the first maximum.
Index find_max_index(const Eigen::ArrayXd& values) {
  return std::find(values.data(), values.data() + values.size(), values.maxCoeff()) - values.data();
}

void sort_by_distance_to_mean(const RowMatrix& points, std::vector<int>& rows) {
  const RowVector mean = points(rows, Eigen::placeholders::all).colwise().mean();
  std::vector<std::pair<double, int>> sort_keys;
  sort_keys.reserve(rows.size());
  for (const int row : rows) sort_keys.emplace_back((points.row(row) - mean).squaredNorm(), row);
  std::ranges::sort(sort_keys);
  std::ranges::copy(sort_keys | std::views::values, rows.begin());
}

/// Computes `distance_sums` and `max_distance_bounds` from all pairs of rows. It first sorts the rows by ascending
/// distance to their mean, so that splitting off an outlier leaves the bounds of the other rows tight.
void compute_distance_sums(const RowMatrix& points, const Eigen::ArrayXd& multiplicities, PendingCluster& cluster,
                           const Execution& execution) {
  sort_by_distance_to_mean(points, cluster.rows);
  const PackedPoints packed_points(points, cluster.rows);
  const RowMatrix member_points = points(cluster.rows, Eigen::placeholders::all);
  const Eigen::ArrayXd weights = multiplicities(cluster.rows);
  cluster.distance_sums.resize(packed_points.size());
  cluster.max_distance_bounds.resize(packed_points.size());
  execution.parallel_for(packed_points.get_batch_count(), [&](Index batch, int) {
    SimdBatch sums = SimdBatch::Zero();
    SimdBatch bounds = SimdBatch::Zero();
    for (Index i = 0; i < packed_points.size(); ++i) {
      const SimdBatch distances =
          compute_square_roots(packed_points.compute_squared_distances(batch, member_points.row(i).data()));
      sums += weights(i) * distances;
      if (i < (batch + 1) * kBatchWidth) bounds = bounds.max(distances);
    }
    const Index lane_count = packed_points.count_used_lanes(batch);
    cluster.distance_sums.segment(batch * kBatchWidth, lane_count) = sums.head(lane_count);
    cluster.max_distance_bounds.segment(batch * kBatchWidth, lane_count) = bounds.head(lane_count);
  });
  cluster.reference_diameter = cluster.max_distance_bounds.maxCoeff();
}

/// Returns the diameter of `cluster`, whose points are `packed_points`. It replaces the largest of
/// `cluster.max_distance_bounds` by its exact value, until the largest is exact.
double compute_diameter(const RowMatrix& points, const PackedPoints& packed_points, PendingCluster& cluster,
                        const Execution& execution) {
  Eigen::ArrayXd& bounds = cluster.max_distance_bounds;
  Eigen::ArrayXd distances(get_padded_size(packed_points.size()));
  double diameter = 0;
  for (Index i = find_max_index(bounds); bounds(i) > diameter; i = find_max_index(bounds)) {
    packed_points.compute_distances(points.row(cluster.rows[i]).data(), i + 1, distances);
    bounds(i) = distances.head(i + 1).maxCoeff();
    diameter = std::max(diameter, bounds(i));
    execution.throw_if_cancelled();
  }
  return diameter;
}

/// Returns the rows of `cluster` that are not in the splinter group, which a distance sum of -infinity marks.
/// `splinter_sums` holds the sum of each row's distances to the splinter group.
PendingCluster make_remainder(const PendingCluster& cluster, const Eigen::ArrayXd& splinter_sums) {
  auto indices = make_index_range(std::ssize(cluster.rows));
  std::erase_if(indices, [&](int i) { return cluster.distance_sums(i) == -kInfinity; });
  const auto get_row = [&](int i) { return cluster.rows[i]; };
  return {.rows = indices | std::views::transform(get_row) | std::ranges::to<std::vector>(),
          .distance_sums = cluster.distance_sums(indices) - splinter_sums(indices),
          .max_distance_bounds = cluster.max_distance_bounds(indices),
          .reference_diameter = cluster.reference_diameter};
}

/// Performs one step of DIANA. The row with the largest mean distance to the others starts the splinter group. Then,
/// while some row's mean distance to the remainder exceeds its mean distance to the splinter group, the row with the
/// largest excess moves to the splinter group.
ClusterSplit split_cluster(const RowMatrix& points, const Eigen::ArrayXd& multiplicities, PendingCluster cluster,
                           const Execution& execution) {
  if (cluster.distance_sums.size() == 0 ||
      cluster.max_distance_bounds.maxCoeff() < kMinDiameterRatio * cluster.reference_diameter) {
    compute_distance_sums(points, multiplicities, cluster, execution);
  }
  const PackedPoints packed_points(points, cluster.rows);
  const Index row_count = packed_points.size();
  ClusterSplit split;
  split.diameter = compute_diameter(points, packed_points, cluster, execution);

  std::vector<int>& splinter_rows = split.splinter.rows;
  Eigen::ArrayXd distances(get_padded_size(row_count));
  Eigen::ArrayXd splinter_sums = Eigen::ArrayXd::Zero(row_count);
  double splinter_size = 0;
  double remainder_size = multiplicities(cluster.rows).sum();
  // Only the signs and the order of the excesses matter, so they are scaled by the denominators of both means.
  Eigen::ArrayXd excesses = cluster.distance_sums;
  for (Index i = find_max_index(excesses); splinter_rows.empty() || excesses(i) > 0; i = find_max_index(excesses)) {
    const int row = cluster.rows[i];
    splinter_rows.push_back(row);
    splinter_size += multiplicities(row);
    remainder_size -= multiplicities(row);
    cluster.distance_sums(i) = -kInfinity;
    packed_points.compute_distances(points.row(row).data(), row_count, distances);
    splinter_sums += multiplicities(row) * distances.head(row_count);
    if (std::ssize(splinter_rows) == row_count - 1) break;
    excesses = (cluster.distance_sums - splinter_sums) * splinter_size - splinter_sums * (remainder_size - 1);
    execution.throw_if_cancelled();
  }
  split.remainder = make_remainder(cluster, splinter_sums);
  return split;
}

/// Returns all splits in breadth-first order. As a child, split s is node n + s, where n is the number of rows.
std::vector<MergeTree::Merge> split_all_clusters(const RowMatrix& points, const Eigen::ArrayXd& multiplicities,
                                                 const Execution& execution) {
  const int row_count = static_cast<int>(points.rows());
  const Execution split_execution = execution.without_progress();
  std::vector<MergeTree::Merge> splits;
  std::vector<PendingCluster> pending_clusters;
  if (row_count > 1) pending_clusters.push_back({.rows = make_index_range(row_count)});
  while (!pending_clusters.empty()) {
    std::vector<ClusterSplit> level_splits(pending_clusters.size());
    split_execution.parallel_for(std::ssize(pending_clusters), [&](Index i, int) {
      level_splits[i] = split_cluster(points, multiplicities, std::move(pending_clusters[i]), split_execution);
    });
    pending_clusters.clear();

    const int next_level_node = row_count + static_cast<int>(splits.size() + level_splits.size());
    double pending_pair_share = 0;
    // This adds `child` to the next level unless it is a single row, and returns its node.
    const auto enqueue_child = [&](PendingCluster& child) {
      if (child.rows.size() == 1) return child.rows[0];
      const int node = next_level_node + static_cast<int>(pending_clusters.size());
      pending_pair_share += std::pow(static_cast<double>(child.rows.size()) / row_count, 2);
      pending_clusters.push_back(std::move(child));
      return node;
    };
    for (ClusterSplit& split : level_splits) {
      const int splinter_node = enqueue_child(split.splinter);
      const int remainder_node = enqueue_child(split.remainder);
      splits.push_back({.left = splinter_node, .right = remainder_node, .height = split.diameter});
    }
    execution.report_progress(1 - pending_pair_share);
  }
  return splits;
}

}  // namespace

MergeTree build_divisive_tree(const RowMatrix& points, const Eigen::ArrayXd& multiplicities,
                              const Execution& execution) {
  const auto splits = split_all_clusters(points, multiplicities, execution);
  // In reverse order every split follows its children, so split s of the n - 1 splits becomes merge n - 2 - s.
  MergeTree tree{.unit_count = static_cast<int>(points.rows())};
  const auto get_tree_node = [&](int node) { return tree.is_leaf(node) ? node : 3 * tree.unit_count - 2 - node; };
  for (const auto& split : splits | std::views::reverse) {
    tree.add_merge(get_tree_node(split.left), get_tree_node(split.right), split.height);
  }
  return sort_merges_by_height(std::move(tree));
}

}  // namespace indicarta::clustering
