#include "algorithms/composite_index/time_report.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

/// The table lists up to this many rises and falls.
constexpr Index kMaxListedChangeCount = 10;
/// The chart shows these quantiles beside the mean.
constexpr double kLowQuantile = 0.1;
constexpr double kHighQuantile = 0.9;
/// A table of more classes would be illegible.
constexpr int kMaxTransitionClassCount = 20;

/// The rows of one unit in an earlier period and in the last.
struct RowPair {
  int earlier = 0;
  int last = 0;
};

std::vector<RowPair> pair_with_last_period(const ScoredIndex& index, int earlier_period) {
  std::vector<RowPair> pairs;
  for (const int row : index.units.period_rows.back()) {
    const int earlier_row = index.panel.find_earlier_row(row, earlier_period);
    if (earlier_row != Panel::kNoRow) pairs.push_back({.earlier = earlier_row, .last = row});
  }
  return pairs;
}

std::string format_change(double change) { return (change > 0 ? "+" : "") + format_significant(change, 3); }

report::LineChart make_trend_chart(const ScoredIndex& index) {
  const Index period_count = std::ssize(index.panel.periods);
  // Periods that are numbers, such as years, are their own positions.
  const std::optional<Vector> numbers = parse_period_numbers(index.panel.periods);
  const Vector positions = numbers.value_or(Vector::LinSpaced(period_count, 1, static_cast<double>(period_count)));
  Matrix statistics(period_count, 3);
  for (Index period = 0; period < period_count; ++period) {
    const Vector values = index.scores.index(index.units.period_rows[period]);
    statistics.row(period) << compute_quantile(values, kHighQuantile), values.mean(),
        compute_quantile(values, kLowQuantile);
  }
  return {.caption = tr("The mean index of each period's units, and the range of their central 80%."),
          .x = {.title = numbers ? index.panel.field : tr("Number of the period"), .integer_ticks = true},
          .y = {.title = index.get_label(index.model.get_root())},
          .series = {{.name = tr("90th percentile"), .x = positions, .y = statistics.col(0)},
                     {.name = tr("Mean"), .x = positions, .y = statistics.col(1)},
                     {.name = tr("10th percentile"), .x = positions, .y = statistics.col(2)}}};
}

report::Table make_period_table(const ScoredIndex& index) {
  const Vector& populations = index.units.populations;
  report::Table table{.caption = tr("The periods, in the order that the changes follow."),
                      .header = {tr("Period"), tr("Units"), tr("Mean index"), tr("In %1", index.get_high_class_name()),
                                 tr("In %1", index.get_low_class_name())}};
  if (populations.size() > 0) table.header.push_back(tr("Population-weighted mean"));
  for (const auto& [period, rows] : std::views::zip(index.panel.periods, index.units.period_rows)) {
    const auto count_class = [&](int unit_class) {
      return std::to_string(std::ranges::count(rows, unit_class, [&](int row) { return index.scores.classes[row]; }));
    };
    const Vector values = index.scores.index(rows);
    table.rows.push_back({period, std::to_string(rows.size()), format_significant(values.mean()),
                          count_class(index.model.get_class_count()), count_class(1)});
    if (populations.size() == 0) continue;
    const Vector weights = populations(rows);
    table.rows.back().push_back(weights.sum() > 0 ? format_significant(values.dot(weights) / weights.sum()) : "");
  }
  return table;
}

report::Table make_transition_table(const ScoredIndex& index, int earlier_period) {
  const int class_count = index.model.get_class_count();
  Eigen::MatrixXi counts = Eigen::MatrixXi::Zero(class_count, class_count);
  for (const auto [earlier, last] : pair_with_last_period(index, earlier_period)) {
    ++counts(index.scores.classes[earlier] - 1, index.scores.classes[last] - 1);
  }
  const std::string& earlier_name = index.panel.periods[earlier_period];
  report::Table table{
      .caption = tr("Class transitions: the units by their class in %1 (rows) and in %2 (columns). Class %3 is the %4.",
                    earlier_name, index.panel.periods.back(), class_count, index.get_high_class_name()),
      .header = {tr("Class in %1", earlier_name)}};
  for (int k = 0; k < class_count; ++k) {
    table.header.push_back(std::to_string(k + 1));
    table.rows.push_back({std::to_string(k + 1)});
    for (const int count : counts.row(k)) table.rows.back().push_back(std::to_string(count));
  }
  return table;
}

report::Table make_change_table(const RunContext& context, const ScoredIndex& index, std::vector<RowPair> pairs) {
  const IndexScores& scores = index.scores;
  const auto get_change = [&](RowPair pair) { return scores.index(pair.last) - scores.index(pair.earlier); };
  std::ranges::stable_sort(pairs, std::greater(), get_change);
  if (std::ssize(pairs) > 2 * kMaxListedChangeCount)
    pairs.erase(pairs.begin() + kMaxListedChangeCount, pairs.end() - kMaxListedChangeCount);
  const std::string& first = index.panel.periods.front();
  const std::string& last = index.panel.periods.back();
  report::Table table{.caption = tr("The units at both ends of the changes from %1 to %2.", first, last),
                      .header = {tr("Unit"), tr("Index in %1", first), tr("Index in %1", last), tr("Change"),
                                 tr("Rank in %1", first), tr("Rank in %1", last)}};
  if (index.model.high_is_bad) table.caption += " " + tr("A positive change is a deterioration.");
  for (const RowPair pair : pairs) {
    table.rows.push_back({context.get_unit_name(pair.last), format_significant(scores.index(pair.earlier)),
                          format_significant(scores.index(pair.last)), format_change(get_change(pair)),
                          std::to_string(scores.ranks[pair.earlier]), std::to_string(scores.ranks[pair.last])});
  }
  return table;
}

}  // namespace

std::string summarize_change(const ScoredIndex& index) {
  const std::vector<std::string>& periods = index.panel.periods;
  const std::vector<RowPair> pairs = pair_with_last_period(index, 0);
  if (pairs.empty()) {
    return tr("No unit has a row in both %1 and %2. Check that UNIQUE_ID is the same in every period.", periods.front(),
              periods.back());
  }
  double change_sum = 0;
  Index rise_count = 0;
  Index fall_count = 0;
  for (const auto [earlier, last] : pairs) {
    change_sum += index.scores.index(last) - index.scores.index(earlier);
    rise_count += index.scores.classes[last] > index.scores.classes[earlier] ? 1 : 0;
    fall_count += index.scores.classes[last] < index.scores.classes[earlier] ? 1 : 0;
  }
  const bool high_is_bad = index.model.high_is_bad;
  return tr(
      "From %1 to %2, the index of the %3 {3|unit|units} with a row in both changed by %4 on average: %5 moved to a %6 "
      "class, and %7 to a %8 one.",
      periods.front(), periods.back(), pairs.size(), format_change(change_sum / static_cast<double>(pairs.size())),
      rise_count, high_is_bad ? tr("worse") : tr("higher"), fall_count, high_is_bad ? tr("better") : tr("lower"));
}

report::Section make_time_section(const RunContext& context, const ScoredIndex& index) {
  report::Section section{.title = tr("Change over time"),
                          .blocks = {make_trend_chart(index), make_period_table(index)}};
  const int previous_period = index.panel.partition.group_count - 2;
  if (index.model.get_class_count() <= kMaxTransitionClassCount) {
    section.blocks.emplace_back(make_transition_table(index, /*earlier_period=*/0));
    if (previous_period > 0) section.blocks.emplace_back(make_transition_table(index, previous_period));
  }
  section.blocks.emplace_back(make_change_table(context, index, pair_with_last_period(index, 0)));
  return section;
}

}  // namespace indicarta
