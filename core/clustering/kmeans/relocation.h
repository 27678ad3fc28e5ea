#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/clustering/kmeans/cluster_state.h"
#include "core/clustering/kmeans/kmeans_types.h"

/// Iterative relocation: one k-means run from given centers.
namespace indicarta::clustering {

struct RelocationResult {
  std::vector<int> labels;
  /// The cluster means. An empty cluster keeps its last center, which is at infinity if it was dissolved.
  RowMatrix centers;
  int iteration_count = 0;
  bool converged = false;
};

/// Runs `options.method` until no point moves, or for `options.max_iterations` passes. `options.radius` and
/// `options.min_cluster_size` must be set: to infinity and 0 for every method but Wishart's.
[[nodiscard]] RelocationResult run_relocation(const WeightedPoints& data, const RowMatrix& initial_centers,
                                              const KMeansOptions& options, const Execution& execution);

/// Assigns each point to its nearest center, or to Partition::kNone if that is farther than `radius`. On a tie a point
/// keeps its label, or else takes the lowest. Updates the totals of `state`, but not its centers.
/// Returns whether any label changed.
bool assign_points(const WeightedPoints& data, double radius, ClusterState& state, std::vector<int>& labels,
                   const Execution& execution);

/// Performs one pass of Hartigan's method over `data`, and returns whether any point moved. The centers must be the
/// means. The totals of `state` may include points that are not in `data`; those keep their clusters.
bool run_hartigan_pass(const WeightedPoints& data, ClusterState& state, std::vector<int>& labels,
                       const Execution& execution);

/// Returns the weighted sum of squared distances to the nearest of `centers`, with each distance capped at `radius`.
[[nodiscard]] double compute_capped_wss(const WeightedPoints& data, const RowMatrix& centers, double radius,
                                        const Execution& execution);

}  // namespace indicarta::clustering
