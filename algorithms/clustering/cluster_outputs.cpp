#include "algorithms/clustering/cluster_outputs.h"

#include "algorithms/clustering/cluster_report.h"
#include "algorithms/common/group_report.h"
#include "algorithms/common/map_builder.h"
#include "core/base/text.h"
#include "core/stats/group_means.h"

namespace indicarta {
namespace {

constexpr Color kResidueColor = 0x444444;
/// A legend with more clusters than this is unusable, so the layer is then styled by the field `distance`.
constexpr int kMaxStyledClusters = 1000;

report::MapPanel make_cluster_panel(const Partition& partition) {
  report::MapPanel panel = make_group_panel(tr("Cluster"), partition, make_cluster_names(partition));
  if (const Index residue_size = std::ranges::count(partition.labels, Partition::kNone); residue_size > 0) {
    auto& classes = panel.legend.classes;
    classes.insert(classes.begin(), {.label = tr("Residue (n = %1)", residue_size), .color = kResidueColor});
  }
  return panel;
}

report::Section make_map_section(RunContext& context, const ScaledDataset& dataset,
                                 const report::MapPanel& cluster_panel, const report::MapPanel& distance_panel) {
  const std::string caption =
      tr("The clusters, and each unit's distance to the center of its cluster. Dark units are the least typical.");
  const MapBuilder map_builder(context, dataset);
  auto map = map_builder.make_map(caption, {cluster_panel, distance_panel});
  return {.title = tr("Map"), .blocks = {std::move(map)}};
}

}  // namespace

Table make_profile_table(const ScaledDataset& dataset, const Partition& partition, const ClusterAnova& anova,
                         const std::string& group_field) {
  const RowMatrix centers = compute_group_means(dataset.values, partition);
  const auto cluster_sizes = partition.count_group_sizes();
  const auto ranked_variables = anova.rank_variables();
  RowMatrix rows(centers.size(), 10);
  for (int rank = 0; rank < std::ssize(ranked_variables); ++rank) {
    const int variable = ranked_variables[rank];
    const AnovaRow statistics = anova.compute_row(variable);
    for (int k = 0; k < partition.group_count; ++k) {
      rows.row(Index{rank} * partition.group_count + k) << variable, rank + 1, k + 1,
          static_cast<double>(cluster_sizes[k]), centers(k, variable), statistics.between_mean_square,
          statistics.within_mean_square, statistics.explained_share, statistics.f_statistic, statistics.p_value;
    }
  }
  using enum ColumnType;
  return {.columns = {{"variable", rows.col(0), kText, dataset.names},
                      {"rank", rows.col(1), kInteger},
                      {group_field, rows.col(2), kInteger},
                      {"size", rows.col(3), kInteger},
                      {"centre", rows.col(4)},
                      {"ms_between", rows.col(5)},
                      {"ms_within", rows.col(6)},
                      {"share", rows.col(7)},
                      {"f", rows.col(8)},
                      {"p", rows.col(9)}}};
}

ClusterOutputs::ClusterOutputs(Algorithm& owner)
    : profile_output_(owner, {.name = "OUTPUT_PROFILE",
                              .title = tr("Cluster profiles"),
                              .help = tr("A row for each variable and cluster: the cluster's mean in original units, "
                                         "and the variable's mean squares, F and p. F and p are descriptive, not "
                                         "hypothesis tests.")}),
      value_outputs_(owner, {{"WSS", tr("Within-cluster sum of squares")},
                             {"EXPLAINED", tr("Between-cluster share of the variance")},
                             {"SILHOUETTE", tr("Mean silhouette width")}}) {}

AlgorithmResult ClusterOutputs::make_result(RunContext& context, const ScaledDataset& dataset,
                                            const Partition& partition, bool is_contiguous) const {
  context.start_phase(tr("Computing cluster statistics"));
  const ClusterAnova anova = compute_cluster_anova(dataset.z, partition);
  const double silhouette =
      compute_mean_silhouette(dataset.z, partition, context.get_seed(), context.get_execution().without_progress());
  context.set_output_value("CLUSTERS", std::int64_t{partition.group_count});
  context.set_output_value("WSS", anova.within_ss.sum());
  context.set_output_value("EXPLAINED", anova.compute_explained_share());
  context.set_output_value("SILHOUETTE", silhouette);

  const Vector distances = compute_distances_to_centers(dataset.z, partition);
  const report::MapPanel distance_panel =
      make_quantile_panel(tr("Distance to cluster center"), distances, Ramp::kSequential);
  const report::MapPanel cluster_panel = make_cluster_panel(partition);
  AlgorithmResult result;
  result.summary = summarize_clusters(dataset, partition, anova, silhouette, is_contiguous);
  result.columns = {make_label_column("cluster", partition), {"distance", distances}};
  result.style = partition.group_count <= kMaxStyledClusters ? Style{"cluster", cluster_panel.legend}
                                                             : Style{"distance", distance_panel.legend};
  if (profile_output_.is_requested(context)) {
    result.tables[profile_output_.get_name()] = make_profile_table(dataset, partition, anova, "cluster");
  }
  if (!context.is_report_requested()) return result;

  result.report_sections.push_back(make_map_section(context, dataset, cluster_panel, distance_panel));
  result.report_sections.push_back({.title = tr("Cluster profiles"),
                                    .blocks = make_group_profile(dataset, partition, make_cluster_names(partition))});
  if (partition.group_count > 1) result.report_sections.push_back(make_anova_section(dataset, anova));
  result.citations = {
      "Calinski, T. and Harabasz, J. (1974). A dendrite method for cluster analysis. Communications in Statistics.",
      "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster analysis. "
      "Computational and Applied Mathematics 20, 53–65."};
  return result;
}

}  // namespace indicarta
