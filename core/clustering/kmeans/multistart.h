#pragma once

#include <vector>

#include "core/clustering/kmeans/relocation.h"

/// The search over k-means starts. It runs in stages on samples of increasing size: the first stage runs every start,
/// and each later stage continues only the best runs of the stage before.
namespace indicarta::clustering {

/// Returns the sample size of each stage, in ascending order. The last stage uses all `unit_count` units.
[[nodiscard]] std::vector<Index> compute_stage_sizes(Index unit_count, int cluster_count);

/// Returns the best run of the last stage. `options` must have `start_count`, `radius` and `min_cluster_size` set.
[[nodiscard]] RelocationResult run_multistart_search(const RowMatrix& points, const KMeansOptions& options,
                                                     const Execution& execution);

}  // namespace indicarta::clustering
