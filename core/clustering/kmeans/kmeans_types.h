#pragma once

#include <optional>

#include "core/base/partition.h"
#include "core/base/random.h"

namespace indicarta {

enum class KMeansMethod {
  /// Moves one unit at a time if that lowers the sum of squares, and updates both means immediately.
  kHartigan,
  /// Assigns every unit to its nearest center, then moves each center to the mean of its units (Lloyd's algorithm).
  kForgy,
  /// As kForgy, but a center moves `alpha` times as far.
  kJancey,
  /// As kForgy, but a unit farther than `radius` from every center is unassigned (it is in the residue), and a cluster
  /// smaller than `min_cluster_size` is dissolved permanently.
  kWishart,
};

struct KMeansOptions {
  int cluster_count = 2;
  KMeansMethod method = KMeansMethod::kHartigan;
  /// The number of k-means++ starts. The default decreases from 100 on small datasets to 10 on large ones.
  std::optional<int> start_count;
  /// The maximum number of passes over the units in each start.
  int max_iterations = 500;
  /// Jancey's over-relaxation factor, in (0, 2]. At 2 the centers may not converge.
  double alpha = 1.5;
  /// Wishart's radius. The default is the 95th percentile of the distances to the overall mean, or their root mean
  /// square if that is larger.
  std::optional<double> radius;
  /// Wishart's minimum cluster size. The default is a twentieth of the mean cluster size, and at least 2.
  std::optional<int> min_cluster_size;
  Seed seed = 1;
};

struct KMeansResult {
  /// Clusters are numbered in descending order of size, and Wishart's residue is Partition::kNone. Only Hartigan's
  /// method guarantees the requested number of clusters.
  Partition partition;
  /// Row k is the mean of cluster k.
  RowMatrix centers;
  /// The within-cluster sum of squares, excluding the residue.
  double wss = 0;
  int iteration_count = 0;
  /// This is false if the run stopped at `max_iterations`.
  bool converged = false;
  /// The option values that were used. `radius` and `min_cluster_size` are set only by Wishart's method.
  int start_count = 1;
  double radius = kMissing;
  int min_cluster_size = 0;
};

/// The codes of the InputErrors that k-means throws, besides those of ClusteringErrorCode.
enum class KMeansErrorCode {
  kInvalidStartCount,
  kInvalidMaxIterations,
  kInvalidAlpha,
  kInvalidRadius,
  kOutOfMemory,
  /// One fit would take hours.
  kFitTooExpensive,
  /// The fits of fit_kmeans_series() would together take hours.
  kSeriesTooExpensive,
};

}  // namespace indicarta
