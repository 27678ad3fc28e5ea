#pragma once

#include <string>

#include "core/clustering/distinct_rows.h"
#include "core/clustering/hierarchical/hierarchy.h"
#include "core/clustering/kmeans/kmeans_types.h"

/// The remedies for the errors of core/clustering, for use with ErrorAdvice.
namespace indicarta {

/// Names only CLUSTERS and STANDARDIZE, which both clustering algorithms have.
[[nodiscard]] std::string get_clustering_advice(ClusteringErrorCode code);
/// Names parameters of the `hierarchical` algorithm.
[[nodiscard]] std::string get_hierarchy_advice(HierarchyErrorCode code);
/// Names parameters of the `kmeans` algorithm.
[[nodiscard]] std::string get_kmeans_advice(KMeansErrorCode code);

}  // namespace indicarta
