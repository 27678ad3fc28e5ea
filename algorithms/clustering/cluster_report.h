#pragma once

#include <span>
#include <string>
#include <vector>

#include "algorithms/framework/dataset.h"
#include "core/clustering/validity.h"
#include "core/report/document.h"

/// The summary and the report sections that hierarchical clustering and k-means share.
namespace indicarta {

/// Clustering takes the progress range up to this fraction, and the report's validity curve takes the rest.
inline constexpr double kClusteringProgress = 0.9;

/// Returns "Cluster 1", "Cluster 2", and so on.
[[nodiscard]] std::vector<std::string> make_cluster_names(const Partition& partition);

/// Returns the paragraphs that describe the sizes and the separation of the clusters.
[[nodiscard]] std::vector<std::string> summarize_clusters(const ScaledDataset& dataset, const Partition& partition,
                                                          const ClusterAnova& anova, double silhouette,
                                                          bool is_contiguous);

/// Returns the ANOVA table, with the variables in descending order of F.
[[nodiscard]] report::Section make_anova_section(const ScaledDataset& dataset, const ClusterAnova& anova);

/// Returns a table and charts of the validity indices against the number of clusters. The charts highlight
/// `selected_cluster_count`.
[[nodiscard]] report::Section make_validity_section(const ScaledDataset& dataset,
                                                    std::span<const ClusterValidity> curve, int selected_cluster_count);

}  // namespace indicarta
