#include "algorithms/composite_index/index_report.h"

#include <algorithm>

#include "algorithms/common/index_fields.h"
#include "algorithms/common/map_builder.h"
#include "algorithms/composite_index/method_report.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// The report lists up to this many units at each end of the ranking.
constexpr Index kMaxExtremeUnitCount = 10;

bool has_imputed_values(const IndexScores& scores) { return std::ranges::max(scores.imputed_counts) > 0; }

/// Returns the name of `row`, with the number of other `rows` that have the same rank.
std::string describe_tied_units(const RunContext& context, const IndexScores& scores, const std::vector<int>& rows,
                                int row) {
  const Index other_count =
      std::ranges::count(rows, scores.ranks[row], [&](int other) { return scores.ranks[other]; }) - 1;
  const std::string name = context.get_unit_name(row);
  return other_count == 0 ? name : tr("%1 and %2 more", name, other_count);
}

report::Table make_class_table(const ScoredIndex& index, const Legend& legend) {
  const Vector& populations = index.units.populations;
  const int class_count = index.model.get_class_count();
  const bool has_populations = populations.size() > 0 && populations(index.list_ranked_rows()).sum() > 0;
  Vector unit_counts = Vector::Zero(class_count);
  Vector class_populations = Vector::Zero(class_count);
  for (const int i : index.list_ranked_rows()) {
    const int class_index = index.scores.classes[i] - 1;
    unit_counts(class_index) += 1;
    if (has_populations) class_populations(class_index) += populations(i);
  }
  report::Table table{.caption = tr("The classes. Units with the same index are always in the same class.") +
                                 index.describe_latest_period(),
                      .header = {tr("Class and index"), tr("Units"), tr("Share of units")}};
  if (has_populations) table.header.push_back(tr("Share of population"));
  for (int k = class_count - 1; k >= 0; --k) {
    table.rows.push_back(
        {legend.classes[k].label, format_fixed(unit_counts(k), 0), format_percent(unit_counts(k) / unit_counts.sum())});
    if (has_populations) table.rows.back().push_back(format_percent(class_populations(k) / class_populations.sum()));
  }
  return table;
}

report::Map make_imputation_map(const MapBuilder& map_builder, const IndexScores& scores) {
  const Legend legend = make_ordinal_legend({tr("None"), tr("One"), tr("Several")}, 0);
  const Vector categories = make_integer_column({}, scores.imputed_counts).values.cwiseMin(2);
  const report::MapPanel panel{tr("Imputed values"), categories, legend};
  return map_builder.make_map(
      tr("The units with imputed values. Within a large area of missing values, the index gives "
         "little information about the individual units."),
      {panel});
}

/// Returns the mean of the finite `values`.
double compute_finite_mean(const Vector& values) {
  const auto is_finite = values.array().isFinite();
  return is_finite.select(values, 0).sum() / static_cast<double>(is_finite.count());
}

}  // namespace

std::string summarize_index(const RunContext& context, const ScoredIndex& index) {
  const IndexScores& scores = index.scores;
  const std::vector<int> rows = index.list_ranked_rows();
  const std::string range = tr("%1, for %2, to %3, for %4", scores.index(rows.back()),
                               describe_tied_units(context, scores, rows, rows.back()), scores.index(rows.front()),
                               describe_tied_units(context, scores, rows, rows.front()));
  std::string text = tr("The index is %1.", describe_index_method(index.model)) + " ";
  text += index.panel.has_periods() ? tr("In %1 it ranges from %2.", index.panel.periods.back(), range)
                                    : tr("It ranges from %1.", range);
  return index.model.high_is_bad ? text + " " + tr("A high index is bad, so rank 1 is the worst off.") : text;
}

report::Section make_index_map_section(const RunContext& context, const ScoredIndex& index) {
  const Legend legend = make_class_legend(index.model.class_breaks, index.model.high_is_bad);
  const MapBuilder map_builder = index.panel.has_periods()
                                     ? MapBuilder(context, index.dataset, index.units.period_rows.back())
                                     : MapBuilder(context, index.dataset);
  const std::string& label = index.model.nodes.back().label;
  const report::MapPanel panel{label.empty() ? tr("Class of the index") : label,
                               make_integer_column({}, index.scores.classes).values, legend};
  const std::string caption = index.model.high_is_bad ? tr("Darker colors show a higher index, which is worse.")
                                                      : tr("Darker colors show a higher index.");
  report::Section section{.title = tr("The index")};
  section.blocks.emplace_back(map_builder.make_map(caption + index.describe_latest_period(), {panel}));
  section.blocks.emplace_back(make_class_table(index, legend));
  if (has_imputed_values(index.scores)) section.blocks.emplace_back(make_imputation_map(map_builder, index.scores));
  return section;
}

report::Table make_index_unit_table(const RunContext& context, const ScoredIndex& index, const std::vector<int>& rows,
                                    std::string caption) {
  const IndexScores& scores = index.scores;
  const bool has_imputation_column = has_imputed_values(scores);
  report::Table table{.caption = std::move(caption), .header = {tr("Unit"), tr("Rank"), tr("Index"), tr("Class")}};
  if (index.simulations) {
    table.header.insert(table.header.end(), {tr("Rank interval"), tr("In %1", index.get_high_class_name()),
                                             tr("In %1", index.get_low_class_name())});
  }
  if (has_imputation_column) table.header.push_back(tr("Imputed values"));
  for (const int row : rows) {
    std::vector<std::string> cells = {context.get_unit_name(row), std::to_string(scores.ranks[row]),
                                      format_significant(scores.index(row)), std::to_string(scores.classes[row])};
    if (index.simulations) {
      const RankUncertainty& uncertainty = index.simulations->ranks;
      cells.push_back(tr("%1 to %2", uncertainty.rank_low[row], uncertainty.rank_high[row]));
      cells.push_back(format_percent(uncertainty.p_top(row), 0));
      cells.push_back(format_percent(uncertainty.p_bottom(row), 0));
    }
    if (has_imputation_column) cells.push_back(std::to_string(scores.imputed_counts[row]));
    table.rows.push_back(std::move(cells));
  }
  return table;
}

std::optional<ContributionDeviations> compute_contribution_deviations(const ScoredIndex& index,
                                                                      const std::vector<int>& rows,
                                                                      const std::vector<int>& reference_rows) {
  const std::optional<Contributions> contributions = find_contributions(index.model);
  if (!contributions) return std::nullopt;
  const int indicator_count = index.model.indicator_count;
  ContributionDeviations deviations{
      .parts = index.list_indicator_labels(),
      .values = Matrix(rows.size(), indicator_count + (contributions->has_penalty ? 1 : 0)),
      .axis_title =
          contributions->is_logarithmic ? tr("Logarithm of the index, minus its mean") : tr("Index, minus its mean")};
  for (Index j = 0; j < indicator_count; ++j) {
    const Vector values = contributions->compute_values(index.scores, j);
    deviations.values.col(j) = values(rows).array() - compute_finite_mean(values(reference_rows));
  }
  if (!contributions->has_penalty) return deviations;
  const Vector index_deviations = index.scores.index(rows).array() - index.scores.index(reference_rows).mean();
  deviations.values.rightCols(1) = index_deviations - deviations.values.leftCols(indicator_count).rowwise().sum();
  deviations.parts.push_back(tr("Penalty"));
  return deviations;
}

report::Section make_index_extremes_section(const RunContext& context, const ScoredIndex& index) {
  const std::vector<int> ranked_rows = index.list_ranked_rows();
  const Index highest_count = std::min(kMaxExtremeUnitCount, (std::ssize(ranked_rows) + 1) / 2);
  const Index lowest_count = std::min(kMaxExtremeUnitCount, std::ssize(ranked_rows) / 2);
  std::vector<int> rows(ranked_rows.begin(), ranked_rows.begin() + highest_count);
  rows.insert(rows.end(), ranked_rows.end() - lowest_count, ranked_rows.end());
  const bool high_is_bad = index.model.high_is_bad;
  const std::string caption = high_is_bad
                                  ? tr("The %1 worst-off and the %2 best-off units.", highest_count, lowest_count)
                                  : tr("The %1 highest and the %2 lowest units.", highest_count, lowest_count);
  report::Section section{.title = high_is_bad ? tr("Worst-off and best-off units") : tr("Highest and lowest units")};
  section.blocks.emplace_back(make_index_unit_table(context, index, rows, caption + index.describe_latest_period()));
  std::optional<ContributionDeviations> deviations = compute_contribution_deviations(index, rows, ranked_rows);
  if (!deviations) return section;
  report::StackedBars chart{.caption = tr("Each indicator's contribution to the index of these units, minus its mean "
                                          "contribution over all units. The marker shows the sum."),
                            .axis = {.title = deviations->axis_title},
                            .parts = std::move(deviations->parts),
                            .values = std::move(deviations->values)};
  for (const int row : rows) chart.labels.push_back(tr("%1. %2", index.scores.ranks[row], context.get_unit_name(row)));
  section.blocks.emplace_back(std::move(chart));
  return section;
}

}  // namespace indicarta
