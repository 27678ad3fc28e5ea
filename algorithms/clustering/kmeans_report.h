#pragma once

#include <vector>

#include "algorithms/framework/run_context.h"
#include "core/clustering/kmeans/kmeans_types.h"

/// The messages, value outputs and report sections that only k-means has.
namespace indicarta {

/// Throws InputError if Wishart's method dissolved every cluster.
void validate_has_clusters(const KMeansResult& fit);

/// Warns if `fit` did not converge, or has fewer than `initial_cluster_count` clusters.
void log_kmeans_warnings(RunContext& context, const KMeansResult& fit, KMeansMethod method, int initial_cluster_count);

/// Sets STARTS and RESIDUE, and for Wishart's method RADIUS and MIN_SIZE. Adds the residue to the summary of `result`.
void add_kmeans_outputs(RunContext& context, const KMeansResult& fit, AlgorithmResult& result);

/// Returns the validity indices of `series`, which holds the fits with 2, 3, … clusters, up to `max_cluster_count`.
[[nodiscard]] report::Section make_kmeans_validity_section(const RunContext& context, const ScaledDataset& dataset,
                                                           std::vector<KMeansResult> series, int max_cluster_count,
                                                           int selected_cluster_count);

/// Returns the cross-tabulation of `start_groups` and the clusters of `partition`.
[[nodiscard]] report::Section make_start_groups_section(const CategoricalColumn& start_groups,
                                                        const Partition& partition);

}  // namespace indicarta
