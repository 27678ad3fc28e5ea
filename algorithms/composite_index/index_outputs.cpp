#include "algorithms/composite_index/index_outputs.h"

#include <ranges>

#include "algorithms/common/index_fields.h"
#include "core/base/text.h"
#include "core/composite_index/classification.h"

namespace indicarta {
namespace {

void append_uncertainty_columns(std::vector<Column>& columns, const RankUncertainty& uncertainty) {
  columns.push_back(make_integer_column("rank_low", uncertainty.rank_low));
  columns.push_back(make_integer_column("rank_high", uncertainty.rank_high));
  columns.push_back({"p_top", uncertainty.p_top});
  columns.push_back({"p_bottom", uncertainty.p_bottom});
}

void append_change_columns(std::vector<Column>& columns, const ScoredIndex& index) {
  const IndexScores& scores = index.scores;
  Vector index_changes = Vector::Constant(scores.index.size(), kMissing);
  Vector rank_changes = index_changes;
  for (Index row = 0; row < scores.index.size(); ++row) {
    const int previous_row = index.panel.previous_rows[row];
    if (previous_row == Panel::kNoRow) continue;
    index_changes(row) = scores.index(row) - scores.index(previous_row);
    rank_changes(row) = scores.ranks[previous_row] - scores.ranks[row];
  }
  columns.push_back({"idx_change", std::move(index_changes)});
  columns.push_back({"rank_change", std::move(rank_changes), ColumnType::kInteger});
}

/// Appends each indicator's contribution and, for AMPI, the penalty: the index minus the sum of the contributions. They
/// are all missing if they cannot add up.
void append_contribution_columns(std::vector<Column>& columns, const ScoredIndex& index) {
  const std::optional<Contributions> contributions = find_contributions(index.model);
  Vector penalty = index.scores.index;
  for (int j = 0; j < index.model.indicator_count; ++j) {
    Column& column = columns.emplace_back("c_" + index.dataset.names[j]);
    column.values =
        contributions ? contributions->compute_values(index.scores, j) : Vector::Constant(penalty.size(), kMissing);
    column.alias = index.model.nodes[j].label;
    penalty -= column.values;
  }
  if (index.model.has_aggregation(IndexAggregation::kAmpi)) columns.push_back({"penalty", penalty});
}

}  // namespace

std::string ScoredIndex::get_label(int node) const {
  if (!model.nodes[node].label.empty()) return model.nodes[node].label;
  if (model.is_indicator(node)) return dataset.labels[node];
  return model.nodes[node].name.empty() ? tr("Index") : model.nodes[node].name;
}

std::vector<std::string> ScoredIndex::list_indicator_labels() const {
  return std::views::iota(0, model.indicator_count) | std::views::transform([&](int j) { return get_label(j); }) |
         std::ranges::to<std::vector>();
}

std::vector<int> ScoredIndex::list_ranked_rows(std::optional<int> period) const {
  auto rows = scores.ranking.get_order() | std::views::reverse | std::ranges::to<std::vector>();
  const int listed_period = period.value_or(panel.partition.group_count - 1);
  if (panel.has_periods()) std::erase_if(rows, [&](int row) { return panel.partition.labels[row] != listed_period; });
  return rows;
}

std::string ScoredIndex::describe_latest_period() const {
  return panel.has_periods() ? " " + tr("The period is %1.", panel.periods.back()) : "";
}

std::string ScoredIndex::get_high_class_name() const {
  return model.high_is_bad ? tr("worst-off class") : tr("highest class");
}
std::string ScoredIndex::get_low_class_name() const {
  return model.high_is_bad ? tr("best-off class") : tr("lowest class");
}

void add_index_outputs(AlgorithmResult& result, const ScoredIndex& index) {
  const CompositeIndexModel& model = index.model;
  const IndexScores& scores = index.scores;
  std::vector<Column>& columns = result.columns;
  const auto convert_to_vector = [](const std::vector<int>& values) { return make_integer_column({}, values).values; };
  const std::size_t index_column = columns.size();
  append_index_columns(columns, scores.index, convert_to_vector(scores.ranks),
                       compute_period_percentiles(scores.index, scores.ranking, index.units),
                       convert_to_vector(scores.classes));
  columns[index_column].alias = model.nodes.back().label;
  if (index.panel.has_periods()) append_change_columns(columns, index);
  if (index.simulations) append_uncertainty_columns(columns, index.simulations->ranks);
  columns.push_back(make_integer_column("imputed", scores.imputed_counts));
  append_contribution_columns(columns, index);
  for (int node = model.indicator_count; node < model.get_root(); ++node) {
    columns.push_back({.name = "d_" + model.nodes[node].name,
                       .values = scores.node_scores.col(node),
                       .alias = model.nodes[node].label});
  }
  result.style = {.column = "idx_class", .legend = make_class_legend(model.class_breaks, model.high_is_bad)};
  result.style.heading = model.nodes.back().label;
}

}  // namespace indicarta
