#include "algorithms/pca/regime_index_report.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "algorithms/common/group_report.h"
#include "algorithms/common/index_fields.h"
#include "algorithms/common/loadings.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// The norm of a group's weights is a cosine. Below that of 45°, more of the global first component lies outside the
/// subspace of the group's components than within it.
constexpr double kMinWeightNorm = std::numbers::sqrt2 / 2;

report::Paragraph describe_index() {
  return {
      tr("idx has one scale for the whole layer. It is the first global score of a unit as its own group's "
         "components describe it: the group's mean sets its level, and the group's weights, the fields w_, place "
         "it within the group. It differs from global1 by omitting what those components leave unexplained.")};
}

/// Returns a panel that shows how many classes each unit's idx is above or below its class by global1.
report::MapPanel make_class_change_panel(const Vector& class_changes) {
  constexpr int kMaxChange = 2;
  const std::vector<std::string> labels = {tr("2 or more lower"), tr("1 lower"), tr("The same"), tr("1 higher"),
                                           tr("2 or more higher")};
  Legend legend = make_category_legend(labels, -kMaxChange);
  for (int k = 0; k < std::ssize(labels); ++k) {
    legend.classes[k].color = get_ramp_color(Ramp::kDiverging, k / (2.0 * kMaxChange));
  }
  // std::clamp() returns a missing value unchanged.
  const auto clamp_change = [](double change) { return std::clamp<double>(change, -kMaxChange, kMaxChange); };
  return {tr("The class, compared with that by global1"), class_changes.unaryExpr(clamp_change), std::move(legend)};
}

report::Map make_class_map(const MapBuilder& map_builder, const GlobalPca& global_pca, const GroupedPca& grouped_pca) {
  const IndexRanking& ranking = grouped_pca.index_ranking;
  // Both rankings are of the units that have an index.
  const auto is_unranked = ranking.classes.array().isNaN();
  const Vector global_scores = is_unranked.select(kMissing, global_pca.projection.scores.col(0));
  const Vector class_changes = ranking.classes - rank_index(global_scores).classes;
  const auto changed_count = static_cast<double>((class_changes.array().abs() > 0).count());
  const auto ranked_count = static_cast<double>(class_changes.size() - is_unranked.count());
  const std::string caption = tr("The deciles of the index. %1 of the units are in another decile than by global1.",
                                 format_percent(changed_count / ranked_count, 0));
  const report::MapPanel class_panel{"idx_class", ranking.classes, make_class_legend(ranking.class_breaks)};
  return map_builder.make_map(caption, {class_panel, make_class_change_panel(class_changes)});
}

report::Table make_group_index_table(const GroupedPca& grouped_pca, const std::vector<std::string>& group_names) {
  report::Table table{
      .caption = tr("The index in each group. |w| is the length of the group's weights: 1 if its components contain "
                    "the global first component, and 0 if they are unrelated to it.") +
                 describe_omitted_groups(grouped_pca.partition),
      .header = {"", tr("Units"), tr("Mean idx"), tr("Lowest"), tr("Highest"), "|w|"}};
  const auto members = grouped_pca.partition.list_group_members();
  for (const int group : select_displayed_groups(grouped_pca.partition)) {
    const Vector values = grouped_pca.index.values(members[group]);
    table.rows.push_back({group_names[group], std::to_string(values.size()), format_fixed(values.mean(), 2),
                          format_fixed(values.minCoeff(), 2), format_fixed(values.maxCoeff(), 2),
                          format_fixed(grouped_pca.index.weights.row(group).norm(), 2)});
  }
  return table;
}

}  // namespace

std::vector<std::string> summarize_low_weights(const RegimeIndex& index, const std::vector<std::string>& group_names) {
  const Vector norms = index.weights.rowwise().norm();
  std::vector<int> groups = make_index_range(norms.size());
  std::erase_if(groups, [&](int group) { return norms(group) >= kMinWeightNorm; });
  if (groups.empty()) return {};
  std::ranges::stable_sort(groups, {}, [&](int group) { return norms(group); });
  std::vector<std::string> items;
  items.reserve(groups.size());
  for (const int group : groups)
    items.push_back(tr("%1 (|w| = %2)", group_names[group], format_fixed(norms(group), 2)));
  return {
      tr("Caution: these groups have little of the global construct that idx measures: %1. |w| is the length of a "
         "group's weights, which is 1 at most. Their units differ mainly in other respects, so idx keeps them close to "
         "their group's mean. Compare it with global1 before you rank them.",
         join_truncated(items))};
}

report::Section make_regime_index_section(const MapBuilder& map_builder, const ScaledDataset& dataset,
                                          const GlobalPca& global_pca, const GroupedPca& grouped_pca,
                                          const std::vector<std::string>& group_names) {
  report::Section section{.title = tr("Index")};
  section.blocks.emplace_back(describe_index());
  for (std::string& paragraph : summarize_low_weights(grouped_pca.index, group_names)) {
    section.blocks.emplace_back(report::Paragraph{std::move(paragraph)});
  }
  section.blocks.emplace_back(make_class_map(map_builder, global_pca, grouped_pca));
  section.blocks.emplace_back(make_group_heat_map(
      tr("The weight of each indicator in the index. The global weights are those of global1."), dataset,
      grouped_pca.partition, group_names, global_pca.fit.loadings.col(0), grouped_pca.index.weights));
  section.blocks.emplace_back(make_group_index_table(grouped_pca, group_names));
  return section;
}

}  // namespace indicarta
