#include "algorithms/composite_index/profile_report.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "algorithms/common/unit_ids.h"
#include "algorithms/composite_index/index_report.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

/// More pages could exceed the size limit of a report.
constexpr std::size_t kMaxProfileCount = 100;
/// The page lists this many units above and below.
constexpr Index kAdjacentUnitCount = 2;
/// The chart shows the largest contributions only, so that the page fits a sheet of paper.
constexpr Index kMaxChartedPartCount = 12;

std::vector<std::string> split_list(const std::string& list, char separator) {
  std::vector<std::string> items;
  for (const auto part : std::views::split(list, separator)) {
    const std::string_view item(part);
    const std::size_t begin = item.find_first_not_of(' ');
    if (begin != std::string_view::npos) items.emplace_back(item.substr(begin, item.find_last_not_of(' ') + 1 - begin));
  }
  return items;
}

/// Returns the row that `item` gives by its rank, as in #41. Tied units follow each other.
std::optional<int> find_row_by_rank(const ScoredIndex& index, const std::string& item) {
  std::size_t rank = 0;
  const char* end = item.data() + item.size();
  if (!item.starts_with('#') || std::from_chars(item.data() + 1, end, rank).ptr != end) return std::nullopt;
  const std::vector<int> rows = index.list_ranked_rows();
  return rank >= 1 && rank <= rows.size() ? std::optional(rows[rank - 1]) : std::nullopt;
}

/// Returns the latest row with the id `item`. Leading zeros are ignored if there is no exact match, and only one id
/// fits.
std::optional<int> find_row_by_id(const ScoredIndex& index, const std::vector<std::string>& ids,
                                  const std::string& item) {
  std::vector<int> rows = make_index_range(std::ssize(ids));
  std::erase_if(rows, [&](int row) { return strip_leading_zeros(ids[row]) != strip_leading_zeros(item); });
  const auto is_inexact = [&](int row) { return ids[row] != item; };
  if (!std::ranges::all_of(rows, is_inexact)) std::erase_if(rows, is_inexact);
  if (rows.empty() || std::ranges::any_of(rows, [&](int row) { return ids[row] != ids[rows.front()]; }))
    return std::nullopt;
  return std::ranges::max(rows, {},
                          [&](int row) { return index.panel.has_periods() ? index.panel.partition.labels[row] : 0; });
}

/// Returns "3 of 85": one more than the number of `peers` with a higher value than `row`, and the number that have one.
std::string format_rank(const VariableValues& values, const std::vector<int>& peers, int row) {
  const auto higher_count = std::ranges::count_if(peers, [&](int peer) { return values(peer) > values(row); });
  return tr("%1 of %2", higher_count + 1,
            std::ranges::count_if(peers, [&](int peer) { return !std::isnan(values(peer)); }));
}

report::Paragraph describe_rank(const ScoredIndex& index, int row, Index peer_count) {
  const IndexScores& scores = index.scores;
  std::string text = tr("It ranks %1 of %2, where 1 is %3. Its index is %4, in class %5 of %6.", scores.ranks[row],
                        peer_count, index.model.high_is_bad ? tr("the worst off") : tr("the highest"),
                        scores.index(row), scores.classes[row], index.model.get_class_count());
  if (index.simulations) {
    const RankUncertainty& uncertainty = index.simulations->ranks;
    text += " " + tr("In 90% of the simulations, its rank is from %1 to %2.", uncertainty.rank_low[row],
                     uncertainty.rank_high[row]);
  }
  if (index.panel.has_periods())
    text += " " + tr("The period is %1.", index.panel.periods[index.panel.partition.labels[row]]);
  return {.text = text};
}

/// `observed_values` has a column for each indicator.
report::Table make_indicator_table(const ScoredIndex& index, const Matrix& observed_values,
                                   const std::vector<int>& peers, int row) {
  const CompositeIndexModel& model = index.model;
  const std::optional<Contributions> contributions = find_contributions(model);
  const Vector weights = model.compute_overall_weights();
  report::Table table{
      .caption = tr("Its indicators, after any division. Rank 1 is the highest value. A high score raises its "
                    "aggregate."),
      .header = {tr("Indicator"), tr("Value"), tr("Rank"), tr("Median"), tr("Score"), tr("Weight")}};
  if (contributions)
    table.header.push_back(contributions->is_logarithmic ? tr("Contribution to the logarithm") : tr("Contribution"));
  for (int j = 0; j < model.indicator_count; ++j) {
    const auto values = observed_values.col(j);
    const bool is_imputed = std::isnan(values(row));
    const double median = compute_quantile(values(peers), 0.5);
    table.rows.push_back({index.get_label(j), is_imputed ? tr("imputed") : format_significant(values(row)),
                          is_imputed ? "" : format_rank(values, peers, row),
                          std::isnan(median) ? "" : format_significant(median),
                          format_significant(index.scores.node_scores(row, j), 3), format_percent(weights(j))});
    if (!contributions) continue;
    const double contribution = contributions->compute_values(index.scores, j)(row);
    table.rows.back().push_back(std::isnan(contribution) ? "" : format_significant(contribution, 3));
  }
  return table;
}

report::Table make_domain_table(const ScoredIndex& index, const std::vector<int>& peers, int row) {
  report::Table table{.caption = tr("Its domains. Rank 1 is the highest score."),
                      .header = {tr("Domain"), tr("Part of"), tr("Score"), tr("Rank"), tr("Median")}};
  for (int node = index.model.indicator_count; node < index.model.get_root(); ++node) {
    const auto scores = index.scores.node_scores.col(node);
    table.rows.push_back({index.get_label(node), index.get_label(index.model.nodes[node].parent),
                          format_significant(scores(row)), format_rank(scores, peers, row),
                          format_significant(compute_quantile(scores(peers), 0.5))});
  }
  return table;
}

report::BarChart make_contribution_chart(const ContributionDeviations& deviations) {
  const Vector values = deviations.values.row(0);
  std::vector<int> parts = make_index_range(values.size());
  std::ranges::stable_sort(parts, std::greater(), [&](int part) { return std::abs(values(part)); });
  parts.resize(std::min(values.size(), kMaxChartedPartCount));
  std::ranges::stable_sort(parts, std::greater(), [&](int part) { return values(part); });
  report::BarChart chart{
      .caption = tr("Why its index differs from the mean: its contributions, minus the mean contributions."),
      .axis = {.title = deviations.axis_title},
      .values = values(parts)};
  if (std::ssize(parts) < values.size()) chart.caption += " " + tr("The %1 largest are shown.", parts.size());
  for (const int part : parts) chart.labels.push_back(deviations.parts[part]);
  return chart;
}

report::Table make_history_table(const ScoredIndex& index, int latest_row) {
  report::Table table{.caption = tr("Its history."), .header = {tr("Period"), tr("Index"), tr("Rank"), tr("Class")}};
  for (int row = latest_row; row != Panel::kNoRow; row = index.panel.previous_rows[row]) {
    table.rows.push_back({index.panel.periods[index.panel.partition.labels[row]],
                          format_significant(index.scores.index(row)), std::to_string(index.scores.ranks[row]),
                          std::to_string(index.scores.classes[row])});
  }
  std::ranges::reverse(table.rows);
  return table;
}

report::Section make_profile_section(const RunContext& context, const ScoredIndex& index, const Matrix& observed_values,
                                     int row) {
  const std::vector<int> peers = index.list_ranked_rows(
      index.panel.has_periods() ? std::optional(index.panel.partition.labels[row]) : std::nullopt);
  report::Section section{.title = tr("Profile: %1", context.get_unit_name(row)), .is_separate_page = true};
  section.blocks.emplace_back(describe_rank(index, row, std::ssize(peers)));
  section.blocks.emplace_back(make_indicator_table(index, observed_values, peers, row));
  const auto deviations = compute_contribution_deviations(index, {row}, peers);
  if (deviations && deviations->values.allFinite()) section.blocks.emplace_back(make_contribution_chart(*deviations));
  if (index.model.has_domains()) section.blocks.emplace_back(make_domain_table(index, peers, row));
  const Index position = std::ranges::find(peers, row) - peers.begin();
  const std::vector<int> adjacent_rows(peers.begin() + std::max<Index>(position - kAdjacentUnitCount, 0),
                                       peers.begin() + std::min(position + kAdjacentUnitCount + 1, std::ssize(peers)));
  section.blocks.emplace_back(
      make_index_unit_table(context, index, adjacent_rows, tr("The units just above and below it.")));
  if (index.panel.has_periods()) section.blocks.emplace_back(make_history_table(index, row));
  return section;
}

}  // namespace

std::vector<int> find_profile_rows(RunContext& context, const ScoredIndex& index, const std::string& id_field,
                                   const std::string& list) {
  std::vector<std::string> items = split_list(list, ';');
  if (items.empty()) return {};
  const std::vector<std::string> ids = get_unit_ids(context, index.dataset, id_field);
  // Commas separate the items too, unless they are part of an id.
  if (items.size() == 1 && !std::ranges::contains(ids, items.front())) items = split_list(list, ',');
  if (items.size() > kMaxProfileCount) {
    throw InputError(
        tr("PROFILE_UNITS lists %1 units, and the limit is %2. List fewer.", items.size(), kMaxProfileCount));
  }
  std::vector<int> rows;
  for (const std::string& item : items) {
    const std::optional<int> row =
        find_row_by_id(index, ids, item).or_else([&] { return find_row_by_rank(index, item); });
    if (!row) {
      throw InputError(
          tr("PROFILE_UNITS contains \"%1\", which is neither the id of a usable row, such as %2, nor a rank, "
             "such as #1. Ids are the values of UNIQUE_ID.",
             item, ids.front()));
    }
    if (!std::ranges::contains(rows, *row)) rows.push_back(*row);
  }
  return rows;
}

std::vector<report::Section> make_profile_sections(const RunContext& context, const ScoredIndex& index,
                                                   const std::vector<int>& rows) {
  if (rows.empty()) return {};
  Matrix observed_values(index.scores.values.rows(), index.model.indicator_count);
  for (int j = 0; j < index.model.indicator_count; ++j)
    observed_values.col(j) = compute_observed_values(index.model, j, index.dataset.values);
  std::vector<report::Section> sections;
  for (const int row : rows) {
    context.get_execution().throw_if_cancelled();
    sections.push_back(make_profile_section(context, index, observed_values, row));
  }
  return sections;
}

}  // namespace indicarta
