#include "algorithms/common/group_report.h"

#include <algorithm>
#include <cmath>

#include "algorithms/common/loadings.h"
#include "algorithms/common/table_format.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// More lines than this are hard to distinguish in a profile chart, so more groups are shown as a heat map.
constexpr Index kMaxProfileLineCount = 7;

/// Formats `mean` with the decimals that resolve a hundredth of `standard_deviation`.
std::string format_mean(double mean, double standard_deviation) {
  constexpr int kMaxDecimalCount = 9;
  const double decimal_count = 2 - std::floor(std::log10(standard_deviation));
  if (decimal_count <= kMaxDecimalCount) {
    return format_table_cell(mean, format_fixed, std::max(0, static_cast<int>(decimal_count)));
  }
  return format_table_cell(mean);
}

/// The groups that select_displayed_groups() returns. Each member but the last has one element or row for each.
struct DisplayedGroups {
  std::vector<std::string> names;
  std::vector<Color> colors;
  std::vector<Index> sizes;
  /// The means of the variables, in their original units.
  RowMatrix means;
  /// The result of describe_omitted_groups().
  std::string omission_note;
};

DisplayedGroups summarize_displayed_groups(const Dataset& dataset, const Partition& partition,
                                           const std::vector<std::string>& group_names) {
  const auto indices = select_displayed_groups(partition);
  const auto sizes = partition.count_group_sizes();
  DisplayedGroups groups{.means = compute_group_means(dataset.values, partition)(indices, Eigen::placeholders::all),
                         .omission_note = describe_omitted_groups(partition)};
  for (const int group : indices) {
    groups.names.push_back(group_names[group]);
    groups.colors.push_back(get_category_color(group));
    groups.sizes.push_back(sizes[group]);
  }
  return groups;
}

report::Table make_means_table(const Dataset& dataset, const Scaling& layer_scaling, const DisplayedGroups& groups) {
  std::string caption = tr("Sizes, and means in the variables' own units.");
  if (dataset.is_imputed.any()) caption += " " + tr("The means include the imputed values.");
  report::Table table{.caption = caption + groups.omission_note, .header = {"", tr("Whole layer")}};
  table.header.append_range(groups.names);
  std::vector<std::string> size_row = {tr("Number of units"), std::to_string(dataset.get_unit_count())};
  for (const Index size : groups.sizes) size_row.push_back(std::to_string(size));
  table.rows.push_back(std::move(size_row));
  for (Index j = 0; j < groups.means.cols(); ++j) {
    const double standard_deviation = layer_scaling.scale(j);
    std::vector<std::string> row = {dataset.labels[j], format_mean(layer_scaling.center(j), standard_deviation)};
    for (const double mean : groups.means.col(j)) row.push_back(format_mean(mean, standard_deviation));
    table.rows.push_back(std::move(row));
  }
  return table;
}

report::Block make_profile_chart(const Dataset& dataset, const Scaling& layer_scaling, const DisplayedGroups& groups) {
  const std::string caption = tr("Profiles: how far each mean lies above or below that of the whole layer, in "
                                 "standard deviations. No variable is inverted here.") +
                              groups.omission_note;
  const Matrix standardized_means = layer_scaling.scale_values(groups.means).transpose();
  if (std::ssize(groups.names) <= kMaxProfileLineCount) {
    return report::ProfileChart{.caption = caption,
                                .axis = {.title = tr("Standard deviations from the layer's mean")},
                                .labels = dataset.labels,
                                .series = groups.names,
                                .values = standardized_means};
  }
  return report::HeatMap{.caption = caption,
                         .rows = dataset.labels,
                         .columns = groups.names,
                         .values = standardized_means,
                         .column_colors = groups.colors};
}

}  // namespace

std::vector<int> select_displayed_groups(const Partition& partition) {
  const auto sizes = partition.count_group_sizes();
  auto groups = make_index_range(partition.group_count);
  std::ranges::stable_sort(groups, std::greater(), [&](int group) { return sizes[group]; });
  groups.resize(std::min<Index>(partition.group_count, kMaxDisplayedGroups));
  std::ranges::sort(groups);
  return groups;
}

std::string describe_omitted_groups(const Partition& partition) {
  if (partition.group_count <= kMaxDisplayedGroups) return {};
  return " " + tr("Only the %1 largest of the %2 groups are shown.", kMaxDisplayedGroups, partition.group_count);
}

std::vector<report::Block> make_group_profile(const Dataset& dataset, const Partition& partition,
                                              const std::vector<std::string>& group_names) {
  const DisplayedGroups groups = summarize_displayed_groups(dataset, partition, group_names);
  const Scaling layer_scaling = fit_scaling(dataset.values);
  return {make_means_table(dataset, layer_scaling, groups), make_profile_chart(dataset, layer_scaling, groups)};
}

report::HeatMap make_group_heat_map(const std::string& caption, const ScaledDataset& dataset,
                                    const Partition& partition, const std::vector<std::string>& group_names,
                                    const Vector& global_weights, const RowMatrix& group_weights) {
  const auto displayed_groups = select_displayed_groups(partition);
  Matrix weights(global_weights.size(), std::ssize(displayed_groups) + 1);
  weights.col(0) = global_weights;
  std::vector<std::string> column_labels = {tr("Global")};
  std::vector<Color> column_colors = {kNoResultColor};
  for (Index i = 0; i < std::ssize(displayed_groups); ++i) {
    const int group = displayed_groups[i];
    weights.col(i + 1) = group_weights.row(group);
    column_labels.push_back(group_names[group]);
    column_colors.push_back(get_category_color(group));
  }
  report::HeatMap heat_map = make_loadings_heat_map(caption + describe_omitted_groups(partition),
                                                    make_variable_labels(dataset.labels, dataset.scaling),
                                                    std::move(column_labels), std::move(weights));
  heat_map.column_colors = std::move(column_colors);
  return heat_map;
}

report::MapPanel make_group_panel(std::string title, const Partition& partition,
                                  const std::vector<std::string>& group_names) {
  Legend legend = make_category_legend(group_names);
  const auto sizes = partition.count_group_sizes();
  for (int group = 0; group < partition.group_count; ++group) {
    legend.classes[group].label = tr("%1 (n = %2)", group_names[group], sizes[group]);
  }
  return {.title = std::move(title), .values = make_label_column({}, partition).values, .legend = std::move(legend)};
}

}  // namespace indicarta
