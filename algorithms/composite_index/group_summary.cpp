#include "algorithms/composite_index/group_summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// Sets the rank of each of `summaries` that has a mean.
void rank_summaries(std::span<GroupSummary> summaries) {
  auto ranked = summaries | std::views::filter([](const GroupSummary& summary) { return summary.weight > 0; });
  const auto means = ranked | std::views::transform(&GroupSummary::mean) | std::ranges::to<std::vector>();
  if (means.empty()) return;
  const Ranking ranking(Vector::Map(means.data(), std::ssize(means)));
  for (const auto& [summary, rank] : std::views::zip(ranked, ranking.get_ranks())) summary.rank = rank;
}

template <typename Member>
Column make_summary_column(const char* name, const std::vector<GroupSummary>& summaries, Member member,
                           ColumnType type) {
  Column column{.name = name, .values = Vector(summaries.size()), .type = type};
  std::ranges::transform(summaries, column.values.data(), [&](const GroupSummary& summary) { return summary.*member; });
  return column;
}

}  // namespace

std::vector<GroupSummary> summarize_groups(RunContext& context, const ScoredIndex& index,
                                           const CategoricalColumn& groups) {
  const Vector& populations = index.units.populations;
  std::map<std::pair<int, int>, GroupSummary> totals;
  for (Index row = 0; row < index.scores.index.size(); ++row) {
    const int group = groups.partition.labels[row];
    if (group == Partition::kNone) continue;
    const int period = index.panel.has_periods() ? index.panel.partition.labels[row] : 0;
    GroupSummary& total =
        totals.try_emplace({period, group}, GroupSummary{.group = group, .period = period}).first->second;
    const double weight = populations.size() > 0 ? populations(row) : 1;
    ++total.unit_count;
    total.weight += weight;
    total.mean += weight * index.scores.index(row);
    if (index.scores.classes[row] == index.model.get_class_count()) total.high_class_share += weight;
  }
  if (totals.empty())
    throw InputError(tr("\"%1\" has no value in any usable row. Choose another field as SUMMARY_FIELD.", groups.field));
  if (const auto ungrouped_count = std::ranges::count(groups.partition.labels, Partition::kNone); ungrouped_count > 0) {
    context.log_warning(
        tr("%1 {1|row has|rows have} no \"%2\", and {1|is|are} in no summary.", ungrouped_count, groups.field));
  }
  auto summaries = totals | std::views::values | std::ranges::to<std::vector>();
  for (GroupSummary& summary : summaries) {
    summary.mean /= summary.weight;
    summary.high_class_share /= summary.weight;
  }
  const auto has_same_period = [](const GroupSummary& left, const GroupSummary& right) {
    return left.period == right.period;
  };
  for (const auto period_summaries : summaries | std::views::chunk_by(has_same_period))
    rank_summaries(period_summaries);
  std::ranges::stable_sort(summaries, {}, [](const GroupSummary& summary) {
    return std::tuple(summary.period, summary.weight == 0, summary.weight > 0 ? summary.rank : 0);
  });
  return summaries;
}

Table make_summary_table(const ScoredIndex& index, const CategoricalColumn& groups,
                         const std::vector<GroupSummary>& summaries) {
  using enum ColumnType;
  Table table;
  table.columns.push_back(make_summary_column("group", summaries, &GroupSummary::group, kText));
  table.columns.back().levels = groups.levels;
  if (index.panel.has_periods()) {
    table.columns.push_back(make_summary_column("period", summaries, &GroupSummary::period, kText));
    table.columns.back().levels = index.panel.periods;
  }
  table.columns.push_back(make_summary_column("unit_count", summaries, &GroupSummary::unit_count, kInteger));
  table.columns.push_back(make_summary_column("population", summaries, &GroupSummary::weight, kReal));
  if (index.units.populations.size() == 0) table.columns.back().values.setConstant(kMissing);
  table.columns.push_back(make_summary_column("idx_mean", summaries, &GroupSummary::mean, kReal));
  table.columns.push_back(make_summary_column("rank", summaries, &GroupSummary::rank, kInteger));
  table.columns.push_back(make_summary_column("top_share", summaries, &GroupSummary::high_class_share, kReal));
  return table;
}

report::Section make_summary_section(const ScoredIndex& index, const CategoricalColumn& groups,
                                     const std::vector<GroupSummary>& summaries) {
  const bool has_populations = index.units.populations.size() > 0;
  const std::string caption = has_populations
                                  ? tr("The population-weighted mean of each group's units. Skipped rows do not count.")
                                  : tr("The unweighted mean of each group's units. Skipped rows do not count.");
  report::Table table{.caption = caption + index.describe_latest_period(),
                      .header = {groups.field, tr("Rank"), tr("Mean index"),
                                 tr("Share in %1", index.get_high_class_name()), tr("Units")}};
  if (has_populations) table.header.push_back(tr("Population"));
  const int latest_period = std::max(index.panel.partition.group_count - 1, 0);
  for (const GroupSummary& summary : summaries) {
    if (summary.period != latest_period || summary.weight == 0) continue;
    table.rows.push_back({groups.levels[summary.group], format_fixed(summary.rank, 0), format_significant(summary.mean),
                          format_percent(summary.high_class_share), std::to_string(summary.unit_count)});
    if (has_populations) table.rows.back().push_back(format_significant(summary.weight));
  }
  return {.title = tr("By %1", groups.field), .blocks = {std::move(table)}};
}

}  // namespace indicarta
