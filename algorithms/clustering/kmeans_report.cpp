#include "algorithms/clustering/kmeans_report.h"

#include "algorithms/clustering/cluster_report.h"
#include "algorithms/common/group_report.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

bool is_wishart_fit(const KMeansResult& fit) { return fit.min_cluster_size > 0; }

}  // namespace

void validate_has_clusters(const KMeansResult& fit) {
  if (fit.partition.group_count > 0) return;
  throw InputError(
      tr("Every cluster was dissolved: none has %1 units within a distance of %2 of its center. Raise RADIUS, or lower "
         "MIN_SIZE.",
         fit.min_cluster_size, fit.radius));
}

void log_kmeans_warnings(RunContext& context, const KMeansResult& fit, KMeansMethod method, int initial_cluster_count) {
  if (const int lost_count = initial_cluster_count - fit.partition.group_count; lost_count > 0) {
    context.log_warning(
        method == KMeansMethod::kWishart
            ? tr("%1 of the %2 clusters fell below %3 {3|unit|units} and {1|was|were} dissolved. To keep them, raise "
                 "RADIUS or lower MIN_SIZE.",
                 lost_count, initial_cluster_count, fit.min_cluster_size)
            : tr("%1 of the %2 clusters became empty. METHOD=hartigan keeps every cluster.", lost_count,
                 initial_cluster_count));
  }
  if (!fit.converged) {
    context.log_warning(
        method == KMeansMethod::kJancey
            ? tr("K-means did not converge in %1 {1|iteration|iterations}. Lower ALPHA, or raise MAX_ITERATIONS.",
                 fit.iteration_count)
            : tr("K-means did not converge in %1 {1|iteration|iterations}. Raise MAX_ITERATIONS.",
                 fit.iteration_count));
  }
}

void add_kmeans_outputs(RunContext& context, const KMeansResult& fit, AlgorithmResult& result) {
  const std::int64_t residue_size = std::ranges::count(fit.partition.labels, Partition::kNone);
  context.set_output_value("STARTS", std::int64_t{fit.start_count});
  context.set_output_value("RESIDUE", residue_size);
  if (is_wishart_fit(fit)) {
    context.set_output_value("RADIUS", fit.radius);
    context.set_output_value("MIN_SIZE", std::int64_t{fit.min_cluster_size});
  }
  if (residue_size > 0) {
    result.summary.push_back(
        tr("%1 {1|unit is|units are} farther than %2 from every center. They are the residue, have cluster 0, and are "
           "excluded "
           "from all centers and statistics.",
           residue_size, fit.radius));
  }
}

report::Section make_kmeans_validity_section(const RunContext& context, const ScaledDataset& dataset,
                                             std::vector<KMeansResult> series, int max_cluster_count,
                                             int selected_cluster_count) {
  const Partition single_cluster{.labels = std::vector<int>(dataset.get_unit_count()), .group_count = 1};
  std::vector<Partition> partitions = {single_cluster};
  for (KMeansResult& fit : series) partitions.push_back(std::move(fit.partition));
  const Execution execution = context.get_execution().with_progress_range(kClusteringProgress, 1);
  auto curve = compute_validity_curve(dataset.z, partitions, /*min_cluster_count=*/1, context.get_seed(), execution);
  curve.resize(std::min<Index>(std::ssize(curve), max_cluster_count));

  std::string introduction = tr("Each number of clusters was fitted from k-means++ starts, by the same method.");
  if (is_wishart_fit(series.front())) {
    introduction +=
        " " + tr("It is the initial number: some clusters may have been dissolved, and each fit excludes its residue.");
  }
  report::Section section = make_validity_section(dataset, curve, selected_cluster_count);
  section.blocks.insert(section.blocks.begin(), report::Paragraph{introduction});
  return section;
}

report::Section make_start_groups_section(const CategoricalColumn& start_groups, const Partition& partition) {
  const auto displayed_clusters = select_displayed_groups(partition);
  const auto cluster_names = make_cluster_names(partition);
  report::Table table{.caption = tr("The number of units of each starting group in each final cluster.") +
                                 describe_omitted_groups(partition),
                      .header = {start_groups.field, tr("Units")}};
  for (const int cluster : displayed_clusters) table.header.push_back(cluster_names[cluster]);

  const auto get_label = [&](int unit) { return partition.labels[unit]; };
  const auto members_of_group = start_groups.partition.list_group_members();
  for (const auto& [group_name, members] : std::views::zip(start_groups.levels, members_of_group)) {
    std::vector<std::string> row = {group_name, std::to_string(members.size())};
    for (const int cluster : displayed_clusters) {
      row.push_back(std::to_string(std::ranges::count(members, cluster, get_label)));
    }
    table.rows.push_back(std::move(row));
  }
  return {.title = tr("From the starting groups to the clusters"), .blocks = {std::move(table)}};
}

}  // namespace indicarta
