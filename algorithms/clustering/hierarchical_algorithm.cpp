#include <memory>

#include "algorithms/clustering/cluster_outputs.h"
#include "algorithms/clustering/cluster_report.h"
#include "algorithms/clustering/dendrogram_report.h"
#include "algorithms/clustering/error_advice.h"
#include "algorithms/common/neighbor_parameters.h"
#include "algorithms/common/variable_parameters.h"
#include "algorithms/registry.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/clustering/distinct_rows.h"
#include "core/clustering/hierarchical/hierarchy.h"

namespace indicarta {
namespace {

/// The number of consecutive cuts whose validity indices the report shows.
constexpr int kReportedCutCount = 10;

/// Throws InputError unless `graph` can be divided into `cluster_count` connected regions.
void validate_region_count(const Graph& graph, int cluster_count) {
  if (cluster_count > graph.get_unit_count()) {
    throw InputError(tr("%1 clusters need at least %1 rows, but only %2 are usable. Lower CLUSTERS.", cluster_count,
                        graph.get_unit_count()));
  }
  if (const int component_count = find_connected_components(graph).group_count; cluster_count < component_count) {
    throw InputError(
        tr("The usable features form %1 disconnected parts, so contiguous clustering needs at least %1 clusters; got "
           "%2. Raise CLUSTERS or leave it unset, or connect the parts with CONNECT_ISLANDS=true.",
           component_count, cluster_count));
  }
}

/// Returns the validity indices of up to kReportedCutCount cuts: those with the fewest clusters if they include
/// `selected_count`, and otherwise those around it.
std::vector<ClusterValidity> compute_validity_of_cuts(const RunContext& context, const ScaledDataset& dataset,
                                                      const MergeTree& tree, int selected_count, bool is_contiguous) {
  const int root_count = tree.get_root_count();
  const int first_reported =
      selected_count < root_count + kReportedCutCount ? root_count : selected_count - kReportedCutCount / 2;
  const int last_reported = first_reported + kReportedCutCount - 1;

  // The Krzanowski-Lai index needs one more cut on each side. Without contiguity, no cut separates identical rows.
  const int min_count = std::max(first_reported - 1, root_count);
  const Index max_count =
      is_contiguous ? std::min(last_reported + 1, tree.unit_count) : count_distinct_rows(dataset.z, last_reported + 1);
  std::vector<Partition> cuts;
  for (int cluster_count = min_count; cluster_count <= max_count; ++cluster_count) {
    cuts.push_back(cut_tree(tree, cluster_count));
  }
  const Execution execution = context.get_execution().with_progress_range(kClusteringProgress, 1);
  auto curve = compute_validity_curve(dataset.z, cuts, min_count, context.get_seed(), execution);
  std::erase_if(curve, [&](const ClusterValidity& validity) {
    return validity.cluster_count < first_reported || validity.cluster_count > last_reported;
  });
  return curve;
}

std::string summarize_regions(const MergeTree& tree) {
  if (tree.get_root_count() == 1) return tr("Every cluster is one connected region.");
  return tr(
      "Every cluster is one connected region. The layer has %1 disconnected parts, and each needs at least one "
      "cluster.",
      tree.get_root_count());
}

class HierarchicalAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {
        .id = "hierarchical",
        .name = tr("Hierarchical clustering"),
        .group = ToolboxGroup::kClustering,
        .tags = tr("cluster,hierarchical,ward,linkage,dendrogram,diana,typology,regions,regionalization,contiguous"),
        .summary = tr("Groups units with similar indicators, step by step, optionally into connected regions."),
        .help = {tr("The two most similar clusters are merged until one is left, and the tree of merges is then "
                    "cut. Ward's linkage suits most analyses. With contiguous clusters, only neighbors may merge, so "
                    "every cluster is one connected region."),
                 tr("New fields: cluster (numbered from 1 in descending order of size) and distance (from the unit to "
                    "the center of its cluster).")},
        .output_title = tr("Hierarchical clusters")};
  }

  AlgorithmResult execute(RunContext& context) const override {
    const Linkage linkage = linkage_.get_value(context);
    const bool is_contiguous = contiguous_.get_value(context);
    const std::optional<int> requested_count = cluster_count_.get_value(context);
    if (is_contiguous) validate_contiguous_linkage(linkage);
    if (!is_contiguous) neighbors_.warn_if_set(context, tr("neighbors are used only with CONTIGUOUS=true"));
    const ScaledDataset dataset = variables_.read_dataset(context, {.spatial = is_contiguous});
    const Graph graph = is_contiguous ? neighbors_.build_graph(context, dataset) : Graph();
    if (requested_count && is_contiguous) validate_region_count(graph, *requested_count);
    if (requested_count && !is_contiguous) validate_clustering_input(dataset.z, *requested_count);

    context.start_phase(tr("Building the tree"));
    const Execution execution = context.get_execution().with_progress_range(0, kClusteringProgress);
    const MergeTree tree = is_contiguous ? build_contiguous_hierarchy(dataset.z, graph, linkage, execution)
                                         : build_hierarchy(dataset.z, linkage, execution);
    const int cluster_count = requested_count ? *requested_count : choose_cluster_count_by_height_gap(tree);
    const Partition partition = cut_tree(tree, cluster_count);

    AlgorithmResult result = outputs_.make_result(context, dataset, partition, is_contiguous);
    if (!requested_count) {
      result.summary.push_back(
          tr("The tree was cut at the largest gap between merge heights. Set CLUSTERS to cut it elsewhere."));
    }
    if (is_contiguous) result.summary.push_back(summarize_regions(tree));
    result.summary.append_range(dataset.transform_summary);
    if (tree_output_.is_requested(context))
      result.tables[tree_output_.get_name()] = make_tree_table(context, dataset, tree);
    if (context.is_report_requested()) {
      const auto curve = compute_validity_of_cuts(context, dataset, tree, cluster_count, is_contiguous);
      result.report_sections.push_back(make_dendrogram_section(context, tree, partition));
      result.report_sections.push_back(make_validity_section(dataset, curve, cluster_count));
    }
    return result;
  }

  VariableParameters variables_{*this, {.min_field_count = 1}};
  EnumParameter<Linkage> linkage_{
      *this,
      {.name = "LINKAGE",
       .title = tr("Linkage"),
       .help = tr("The distance between two clusters. ward: the increase in the sum of squares, which gives compact "
                  "clusters. complete, average, single: the largest, mean or smallest distance between members. "
                  "weighted: as average, but the two subclusters of a cluster have equal weight. centroid, median: the "
                  "distance between centers. divisive (DIANA) splits from the top down instead of merging.")},
      {{"ward", Linkage::kWard},
       {"complete", Linkage::kComplete},
       {"average", Linkage::kAverage},
       {"weighted", Linkage::kWeighted},
       {"median", Linkage::kMedian},
       {"centroid", Linkage::kCentroid},
       {"single", Linkage::kSingle},
       {"divisive", Linkage::kDivisive}},
      {{"ward", tr("Ward (minimum variance)")},
       {"complete", tr("Complete (farthest members)")},
       {"average", tr("Average (UPGMA)")},
       {"weighted", tr("Weighted average (WPGMA)")},
       {"median", tr("Median (WPGMC)")},
       {"centroid", tr("Centroid (UPGMC)")},
       {"single", tr("Single (nearest members)")},
       {"divisive", tr("Divisive (DIANA)")}}};
  AutoNumberParameter<int> cluster_count_{
      *this,
      {.name = "CLUSTERS",
       .title = tr("Number of clusters"),
       .help =
           tr("If not set, the tree is cut at the largest gap between merge heights, among the last 10 to 50 merges.")},
      {.min = 1, .max = kMaxRows}};
  BooleanParameter contiguous_{
      *this,
      {.name = "CONTIGUOUS",
       .title = tr("Contiguous clusters"),
       .help = tr("Only neighboring clusters may merge. Each island or other disconnected part then needs a cluster "
                  "of its own. Not available with the divisive linkage.")},
      false};
  NeighborParameters neighbors_{*this};
  TableOutput tree_output_{
      *this,
      {.name = "OUTPUT_TREE",
       .title = tr("Tree"),
       .help = tr("A row for each merge, in order: the two nodes joined, the height, and the number of units.")}};
  ClusterOutputs outputs_{*this};
  ErrorAdvice clustering_advice_{*this, get_clustering_advice};
  ErrorAdvice hierarchy_advice_{*this, get_hierarchy_advice};
};

}  // namespace

std::unique_ptr<Algorithm> make_hierarchical_algorithm() { return std::make_unique<HierarchicalAlgorithm>(); }

}  // namespace indicarta
