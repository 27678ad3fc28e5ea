#pragma once

#include <utility>
#include <vector>

#include "core/base/partition.h"
#include "core/clustering/kmeans/weighted_points.h"

/// The working data of one k-means run. A center at infinity represents a dissolved cluster.
namespace indicarta::clustering {

/// The number of batches in one parallel task, or between two cancellation checks. It does not affect results.
inline constexpr Index kBatchesPerTask = 256;

/// The centers, and the running totals from which the cluster means are computed. Row k belongs to cluster k.
struct ClusterState {
  /// Creates empty clusters.
  explicit ClusterState(const RowMatrix& initial_centers)
      : centers(initial_centers),
        weighted_sums(RowMatrix::Zero(initial_centers.rows(), initial_centers.cols())),
        total_weights(Eigen::ArrayXd::Zero(initial_centers.rows())),
        point_counts(initial_centers.rows()) {}

  [[nodiscard]] Index get_cluster_count() const { return centers.rows(); }

  /// Returns the points' sum of squares about the origin minus their within-cluster sum of squares. The centers must
  /// be the means.
  [[nodiscard]] double compute_explained_sum_of_squares() const {
    return (total_weights * centers.rowwise().squaredNorm().array()).sum();
  }

  /// Updates the totals, but not the centers, for a move of `point`. Either label may be Partition::kNone.
  void move_point(const WeightedPoints& data, Index point, int old_label, int new_label) {
    for (const auto& [cluster, sign] : {std::pair(old_label, -1), std::pair(new_label, 1)}) {
      if (cluster == Partition::kNone) continue;
      weighted_sums.row(cluster) += sign * data.weights(point) * data.points[point];
      total_weights(cluster) += sign * data.weights(point);
      point_counts[cluster] += sign;
    }
  }
  /// Sets the center of `cluster` to its mean. An empty cluster keeps its center.
  void update_center(Index cluster) {
    if (point_counts[cluster] > 0) centers.row(cluster) = weighted_sums.row(cluster) / total_weights(cluster);
  }
  void update_centers() {
    for (Index k = 0; k < get_cluster_count(); ++k) update_center(k);
  }

  RowMatrix centers;
  RowMatrix weighted_sums;
  Eigen::ArrayXd total_weights;
  std::vector<Index> point_counts;
};

/// The squared distances from the points of one batch to every center.
class CenterDistances {
 public:
  /// `points` and `centers` must outlive this object.
  CenterDistances(const PackedPoints& points, const RowMatrix& centers)
      : points_(points), centers_(centers), other_distances_(kBatchWidth, centers.rows()) {}

  /// Computes the squared distances of `batch` from the current centers. `labels` has an element for every point.
  void compute_batch(Index batch, const std::vector<int>& labels) {
    for (Index k = 0; k < centers_.rows(); ++k) {
      other_distances_.col(k) = points_.compute_squared_distances(batch, centers_.row(k).data());
    }
    own_distances_.setConstant(kInfinity);
    for (Index lane = 0; lane < points_.count_used_lanes(batch); ++lane) {
      const int label = labels[batch * kBatchWidth + lane];
      if (label != Partition::kNone) std::swap(own_distances_(lane), other_distances_(lane, label));
    }
  }

  /// Returns each point's squared distance to its own center, or infinity if the point is unassigned.
  [[nodiscard]] const SimdBatch& get_own_distances() const { return own_distances_; }
  /// Returns one point's squared distance to each center, with infinity for its own center.
  [[nodiscard]] auto get_other_distances(Index lane) const { return other_distances_.row(lane); }

  /// Returns each point's minimum of `get_factor(k)` times its squared distance to center k, over the centers other
  /// than its own. The factors must be positive.
  [[nodiscard]] SimdBatch find_min_other_distances(const auto& get_factor) const {
    SimdBatch min_distances = SimdBatch::Constant(kInfinity);
    for (Index k = 0; k < other_distances_.cols(); ++k) {
      min_distances = min_distances.min(other_distances_.col(k) * get_factor(k));
    }
    return min_distances;
  }
  [[nodiscard]] SimdBatch find_min_other_distances() const {
    return find_min_other_distances([](Index) { return 1.0; });
  }

 private:
  const PackedPoints& points_;
  const RowMatrix& centers_;
  Eigen::Array<double, kBatchWidth, Eigen::Dynamic> other_distances_;
  SimdBatch own_distances_;
};

}  // namespace indicarta::clustering
