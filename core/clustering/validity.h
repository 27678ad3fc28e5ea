#pragma once

#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/base/partition.h"
#include "core/base/random.h"

/// Cluster validity indices. A partition must have no empty group. Units labeled Partition::kNone are excluded from
/// every statistic.
namespace indicarta {

/// The statistics of one variable in an ANOVA table.
struct AnovaRow {
  /// A mean square is missing if it has no degrees of freedom.
  double between_mean_square = kMissing;
  double within_mean_square = kMissing;
  /// The between-cluster share of the sum of squares.
  double explained_share = kMissing;
  /// F is infinite if the variable varies only between clusters. It is missing, like its upper-tail probability p, if
  /// the variable is constant or a mean square is missing.
  double f_statistic = kMissing;
  double p_value = kMissing;
};

/// The one-way analysis of variance of each variable. Clustering makes F large by construction, so F and p are
/// descriptive and are not hypothesis tests.
struct ClusterAnova {
  /// The between-cluster and within-cluster sums of squares of each variable.
  Vector between_ss;
  Vector within_ss;
  /// The degrees of freedom.
  Index between_df = 0;
  Index within_df = 0;

  [[nodiscard]] AnovaRow compute_row(Index variable) const;
  /// Returns the variable indices in descending order of F. Those with a missing F come last.
  [[nodiscard]] std::vector<int> rank_variables() const;
  /// Returns the between-cluster share of the sum of squares of all variables.
  [[nodiscard]] double compute_explained_share() const;
  /// Returns the F statistic of the sums of squares pooled over all variables (Calinski and Harabasz 1974).
  [[nodiscard]] double compute_calinski_harabasz() const;
};

[[nodiscard]] ClusterAnova compute_cluster_anova(const RowMatrix& points, const Partition& partition);

/// Returns each unit's distance to the mean of its cluster, or kMissing for an unassigned unit.
[[nodiscard]] Vector compute_distances_to_centers(const RowMatrix& points, const Partition& partition);

/// The silhouette is exact up to this many units, and is estimated from a sample of this size above. The value is
/// empirical: the time grows with its square, and the sampling error falls with its square root.
inline constexpr Index kSilhouetteSampleSize = 5000;

/// Returns the mean silhouette width (Rousseeuw 1987), or kMissing for one cluster. A singleton has width 0.
///
/// Above kSilhouetteSampleSize units, it averages over a random sample that depends on `seed`, and compares each
/// sampled unit with a stratified sample of the clusters.
[[nodiscard]] double compute_mean_silhouette(const RowMatrix& points, const Partition& partition, Seed seed,
                                             const Execution& execution = {});

/// The validity indices of one partition.
struct ClusterValidity {
  int cluster_count = 0;
  /// The within-cluster sum of squares.
  double wss = 0;
  double calinski_harabasz = kMissing;
  double krzanowski_lai = kMissing;
  double silhouette = kMissing;
};

/// Returns the indices of `partitions`, where `partitions[i]` was fitted with `min_cluster_count` + i clusters.
/// The Krzanowski-Lai index needs both adjacent partitions, so it is missing for the first and the last.
[[nodiscard]] std::vector<ClusterValidity> compute_validity_curve(const RowMatrix& points,
                                                                  std::span<const Partition> partitions,
                                                                  int min_cluster_count, Seed seed,
                                                                  const Execution& execution = {});

}  // namespace indicarta
