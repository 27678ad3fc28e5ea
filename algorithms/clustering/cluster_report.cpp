#include "algorithms/clustering/cluster_report.h"

#include <algorithm>
#include <cmath>

#include "algorithms/common/table_format.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// The conventional thresholds of the mean silhouette for a reasonable and for a weak cluster structure.
constexpr double kWellSeparatedSilhouette = 0.5;
constexpr double kWeaklySeparatedSilhouette = 0.25;
/// If one cluster has more than this share of the units, a high silhouette only reflects a few outliers.
constexpr double kDominantClusterShare = 0.9;

/// Returns a paragraph on how well the clusters are separated.
std::string describe_separation(Index largest_cluster_size, Index unit_count, double silhouette, bool is_contiguous) {
  if (largest_cluster_size > kDominantClusterShare * static_cast<double>(unit_count)) {
    return tr(
        "One cluster contains %1 of the units, so this result mainly separates a few outliers. For a typology, raise "
        "CLUSTERS, take logarithms of skewed variables, or try another method.",
        format_percent(static_cast<double>(largest_cluster_size) / static_cast<double>(unit_count)));
  }
  const std::string silhouette_text = format_fixed(silhouette, 2);
  if (silhouette > kWellSeparatedSilhouette) {
    return tr("The clusters are well separated (mean silhouette %1).", silhouette_text);
  }
  if (is_contiguous) {
    return tr("The mean silhouette is %1. It is usually low for contiguous regions, since distant ones may be similar.",
              silhouette_text);
  }
  if (silhouette > kWeaklySeparatedSilhouette) {
    return tr("The clusters are only weakly separated (mean silhouette %1).", silhouette_text);
  }
  return tr(
      "The clusters overlap (mean silhouette %1). Interpret them as a convenient division of a continuum, not as "
      "natural types.",
      silhouette_text);
}

report::Table make_validity_table(std::span<const ClusterValidity> curve, Index unit_count) {
  report::Table table{
      .caption = tr("Higher is better for all three indices. If they disagree, no number of clusters is clearly best."),
      .header = {tr("Clusters"), tr("Sum of squares"), tr("Calinski-Harabasz"), tr("Krzanowski-Lai"),
                 tr("Silhouette")}};
  if (unit_count > kSilhouetteSampleSize) {
    table.caption += " " + tr("The silhouette is estimated from a random sample of %1 units.", kSilhouetteSampleSize);
  }
  for (const ClusterValidity& validity : curve) {
    table.rows.push_back({std::to_string(validity.cluster_count), format_significant(validity.wss, 6),
                          format_table_cell(validity.calinski_harabasz), format_table_cell(validity.krzanowski_lai),
                          format_table_cell(validity.silhouette, format_fixed, 3)});
  }
  return table;
}

/// Returns the chart of one `validity_index`, or nothing if it has fewer than two finite values.
std::optional<report::LineChart> make_validity_chart(std::span<const ClusterValidity> curve, int selected_cluster_count,
                                                     double ClusterValidity::* validity_index, const std::string& name,
                                                     std::string caption) {
  report::Series series{.name = name, .x = Vector(curve.size()), .y = Vector(curve.size())};
  for (Index i = 0; i < std::ssize(curve); ++i) {
    series.x(i) = curve[i].cluster_count;
    series.y(i) = curve[i].*validity_index;
    if (curve[i].cluster_count == selected_cluster_count && std::isfinite(series.y(i))) series.highlighted_index = i;
  }
  if (series.y.array().isFinite().count() < 2) return std::nullopt;
  if (series.highlighted_index) caption += " " + tr("The ring marks this result's number of clusters.");
  return report::LineChart{.caption = std::move(caption),
                           .x = {.title = tr("Clusters"), .integer_ticks = true},
                           .y = {.title = name},
                           .series = {series}};
}

}  // namespace

std::vector<std::string> make_cluster_names(const Partition& partition) {
  std::vector<std::string> names(partition.group_count);
  for (int k = 0; k < partition.group_count; ++k) names[k] = tr("Cluster %1", k + 1);
  return names;
}

std::vector<std::string> summarize_clusters(const ScaledDataset& dataset, const Partition& partition,
                                            const ClusterAnova& anova, double silhouette, bool is_contiguous) {
  const Index unit_count = dataset.get_unit_count();
  const auto [min_size, max_size] = std::ranges::minmax(partition.count_group_sizes());
  if (partition.group_count == 1) return {tr("There is one cluster, of %1 units.", max_size)};
  if (partition.group_count == unit_count) return {tr("Each of the %1 units is a cluster of its own.", unit_count)};

  std::string overview = tr("There are %1 clusters, of %2 to %3 units.", partition.group_count, min_size, max_size);
  if (const double explained_share = anova.compute_explained_share(); !std::isnan(explained_share)) {
    overview += " " + tr("They account for %1 of their units' variance, and differ most in \"%2\".",
                         format_percent(explained_share), dataset.labels[anova.rank_variables().front()]);
  }
  return {overview, describe_separation(max_size, unit_count, silhouette, is_contiguous)};
}

report::Section make_anova_section(const ScaledDataset& dataset, const ClusterAnova& anova) {
  report::Table table{
      .caption = tr("The mean squares between and within clusters, on the scale that was clustered, and their ratio F "
                    "with %1 and %2 degrees of freedom. The variable with the largest F comes first.",
                    anova.between_df, anova.within_df),
      .header = {tr("Variable"), tr("Between"), tr("Within"), tr("Explained"), tr("F (descriptive)"),
                 tr("p (descriptive)")}};
  for (const int variable : anova.rank_variables()) {
    const AnovaRow row = anova.compute_row(variable);
    table.rows.push_back({dataset.labels[variable], format_table_cell(row.between_mean_square),
                          format_table_cell(row.within_mean_square),
                          format_table_cell(row.explained_share, format_percent, 1), format_table_cell(row.f_statistic),
                          row.p_value < 1e-4 ? "< 0.0001" : format_table_cell(row.p_value)});
  }
  report::Paragraph caveat{
      tr("F and p are descriptive. The clusters were chosen to make F large, so a small p is no evidence that they are "
         "real. Use them to rank the variables.")};
  return {.title = tr("Which variables separate the clusters"), .blocks = {std::move(caveat), std::move(table)}};
}

report::Section make_validity_section(const ScaledDataset& dataset, std::span<const ClusterValidity> curve,
                                      int selected_cluster_count) {
  report::Section section{.title = tr("Number of clusters")};
  section.blocks.emplace_back(make_validity_table(curve, dataset.get_unit_count()));
  const auto add_chart = [&](double ClusterValidity::* validity_index, const std::string& name,
                             const std::string& caption) {
    auto chart = make_validity_chart(curve, selected_cluster_count, validity_index, name, caption);
    if (chart) section.blocks.emplace_back(std::move(*chart));
  };
  add_chart(&ClusterValidity::calinski_harabasz, tr("Calinski-Harabasz"),
            tr("The ratio of the between-cluster variance to the within-cluster variance."));
  add_chart(&ClusterValidity::krzanowski_lai, tr("Krzanowski-Lai"),
            tr("The ratio of the improvement from the last cluster to the improvement from one more."));
  add_chart(
      &ClusterValidity::silhouette, tr("Silhouette"),
      tr("How much closer a unit is to its own cluster than to the nearest other one, on average, from -1 to 1."));
  return section;
}

}  // namespace indicarta
