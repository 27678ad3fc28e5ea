#include "algorithms/composite_index/robustness_report.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "algorithms/composite_index/index_report.h"
#include "algorithms/composite_index/method_wording.h"
#include "core/base/text.h"
#include "core/composite_index/diagnostics.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

/// A unit's class counts as stable if the unit is in it in at least this share of the simulations.
constexpr double kMinStableShare = 0.9;

/// The chart has an interval at every 5% of the ranking.
constexpr Index kMaxChartedIntervalCount = 21;
/// The table has this many units on each side of the cutoff of the highest class.
constexpr Index kCutoffUnitCount = 5;

Index count_high_class_rows(const ScoredIndex& index, const std::vector<int>& rows) {
  return std::ranges::count(rows, index.model.get_class_count(), [&](int row) { return index.scores.classes[row]; });
}

std::string get_factor_phrase(UncertaintyFactor factor) {
  switch (factor) {
    case UncertaintyFactor::kWeights:
      return tr("the weights");
    case UncertaintyFactor::kScaling:
      return tr("the scaling");
    case UncertaintyFactor::kImputation:
      return tr("the imputed values");
    case UncertaintyFactor::kAggregation:
      return tr("the aggregation");
    case UncertaintyFactor::kIndicators:
      return tr("the choice of indicators");
  }
  return {};
}

/// Returns nothing if no value was imputed.
std::optional<std::string> summarize_imputation(const ScoredIndex& index) {
  std::vector<int> classes;
  for (const auto [imputed_count, unit_class] : std::views::zip(index.scores.imputed_counts, index.scores.classes)) {
    if (imputed_count > 0) classes.push_back(unit_class);
  }
  if (classes.empty()) return std::nullopt;
  return tr("%1 {1|row has|rows have} imputed values: %2 in the %3, and %4 in the %5.", classes.size(),
            std::ranges::count(classes, index.model.get_class_count()), index.get_high_class_name(),
            std::ranges::count(classes, 1), index.get_low_class_name());
}

std::string summarize_uncertainty(const ScoredIndex& index) {
  const RankUncertainty& uncertainty = index.simulations->ranks;
  const std::vector<int> rows = index.list_ranked_rows();
  std::vector<double> interval_widths;
  Index stable_count = 0;
  for (const int row : rows) {
    interval_widths.push_back(uncertainty.rank_high[row] - uncertainty.rank_low[row] + 1);
    const bool is_in_high_class = index.scores.classes[row] == index.model.get_class_count();
    if (is_in_high_class && uncertainty.p_top(row) >= kMinStableShare) ++stable_count;
  }
  return tr("In the simulations, the median rank interval spans %1 of %2 ranks. Of the %3 {3|unit|units} in the %4, %5 "
            "{5|remains|remain} in it in at least %6 of the simulations.",
            format_fixed(compute_quantile(interval_widths, 0.5), 0), rows.size(), count_high_class_rows(index, rows),
            index.get_high_class_name(), stable_count, format_percent(kMinStableShare, 0)) +
         index.describe_latest_period();
}

report::Paragraph describe_simulations(const IndexSimulations& simulations) {
  const UncertaintyOptions& options = simulations.options;
  const auto is_varied = [&](UncertaintyFactor factor) { return std::ranges::contains(options.factors, factor); };
  std::string text = tr("The index was recomputed %1 {1|time|times}.", options.simulation_count);
  if (is_varied(UncertaintyFactor::kWeights)) {
    text += " " + tr("Every weight was changed at random by up to %1.", format_percent(options.weight_noise, 0));
  }
  if (is_varied(UncertaintyFactor::kScaling)) {
    const auto phrases =
        simulations.alternative_scalings | std::views::transform(get_scaling_phrase) | std::ranges::to<std::vector>();
    text += " " + tr("The indicators' scaling took turns with: %1.", join_truncated(phrases));
  }
  if (is_varied(UncertaintyFactor::kImputation)) {
    text +=
        " " + tr("Each imputed value got a random error, of those that the same imputation makes on observed values.");
  }
  if (is_varied(UncertaintyFactor::kAggregation)) {
    text += " " + tr("In half of the simulations, arithmetic means became geometric, and the other means arithmetic.");
  }
  if (is_varied(UncertaintyFactor::kIndicators)) text += " " + tr("Each simulation dropped one indicator.");
  text += " " + tr("A rank interval contains the central 90% of a unit's simulated ranks. It reflects these choices, "
                   "but not errors in the observed data.");
  return {.text = text};
}

/// `ranked_units` is in descending order of the index.
report::IntervalChart make_interval_chart(const RunContext& context, const ScoredIndex& index,
                                          const std::vector<int>& ranked_units) {
  const Index unit_count = std::ssize(ranked_units);
  const Index interval_count = std::min(kMaxChartedIntervalCount, unit_count);
  report::IntervalChart chart{
      .caption = tr("The rank and its interval, for units at equal steps through the ranking.") +
                 index.describe_latest_period(),
      .axis = {.title = index.model.high_is_bad ? tr("Rank (1 is worst off)") : tr("Rank (1 is highest)"),
               .integer_ticks = true},
      .low = Vector(interval_count),
      .point = Vector(interval_count),
      .high = Vector(interval_count)};
  for (Index k = 0; k < interval_count; ++k) {
    const int unit = ranked_units[k * (unit_count - 1) / std::max<Index>(interval_count - 1, 1)];
    chart.labels.push_back(context.get_unit_name(unit));
    chart.low(k) = index.simulations->ranks.rank_low[unit];
    chart.point(k) = index.scores.ranks[unit];
    chart.high(k) = index.simulations->ranks.rank_high[unit];
  }
  return chart;
}

/// `ranked_units` is in descending order of the index.
report::Table make_cutoff_table(const RunContext& context, const ScoredIndex& index,
                                const std::vector<int>& ranked_units) {
  const Index cutoff = count_high_class_rows(index, ranked_units);
  const Index begin = std::max<Index>(0, cutoff - kCutoffUnitCount);
  const Index end = std::min(std::ssize(ranked_units), cutoff + kCutoffUnitCount);
  const std::vector<int> units(ranked_units.begin() + begin, ranked_units.begin() + end);
  return make_index_unit_table(context, index, units,
                               tr("The units on both sides of the cutoff of the %1, and the share of simulations "
                                  "in which each is in that class.",
                                  index.get_high_class_name()));
}

report::Table make_sensitivity_table(const std::vector<SobolIndices>& indices) {
  report::Table table{
      .caption = tr("Sobol indices: each choice's share in the variance of the mean rank shift, alone and "
                    "together with the others. They are estimates, so they may lie slightly outside 0 to 1."),
      .header = {tr("Choice"), tr("First order"), tr("Total")}};
  for (const auto& [factor, first_order, total] : indices) {
    table.rows.push_back({get_factor_phrase(factor), format_fixed(first_order, 2), format_fixed(total, 2)});
  }
  return table;
}

bool has_sobol_indices(const ScoredIndex& index) {
  return index.simulations && !index.simulations->sobol_indices.empty() &&
         !std::isnan(index.simulations->sobol_indices.front().total);
}

}  // namespace

std::vector<std::string> summarize_index_robustness(const ScoredIndex& index) {
  std::vector<std::string> paragraphs;
  if (const auto imputation_summary = summarize_imputation(index)) paragraphs.push_back(*imputation_summary);
  if (index.simulations) paragraphs.push_back(summarize_uncertainty(index));
  if (has_sobol_indices(index)) {
    const SobolIndices largest = std::ranges::max(index.simulations->sobol_indices, {}, &SobolIndices::total);
    paragraphs.push_back(tr("The mean rank shift depends most on %1 (total Sobol index %2).",
                            get_factor_phrase(largest.factor), format_fixed(largest.total, 2)));
  }
  return paragraphs;
}

report::Section make_index_uncertainty_section(const RunContext& context, const ScoredIndex& index) {
  const std::vector<int> ranked_units = index.list_ranked_rows();
  report::Section section{.title = tr("Rank uncertainty"), .blocks = {describe_simulations(*index.simulations)}};
  section.blocks.emplace_back(make_interval_chart(context, index, ranked_units));
  section.blocks.emplace_back(make_cutoff_table(context, index, ranked_units));
  if (has_sobol_indices(index)) section.blocks.emplace_back(make_sensitivity_table(index.simulations->sobol_indices));
  return section;
}

report::Section make_index_omission_section(const ScoredIndex& index, const Execution& execution) {
  report::Table table{
      .caption = tr("The changes of rank when one indicator is left out and its weight is redistributed. A large shift "
                    "shows that the indicator carries information that the others do not."),
      .header = {tr("Left out"), tr("Weight"), tr("Mean shift"), tr("Largest shift"), tr("Reclassified")}};
  const std::vector<OmissionEffect> effects =
      compute_omission_effects(index.model, index.scores, index.units, execution);
  const Vector weights = index.model.compute_overall_weights();
  for (int j = 0; j < std::ssize(effects); ++j) {
    const OmissionEffect& effect = effects[j];
    if (std::isnan(effect.mean_rank_shift)) continue;
    table.rows.push_back({index.get_label(j), format_percent(weights(j)), format_fixed(effect.mean_rank_shift, 1),
                          format_fixed(effect.max_rank_shift, 0), format_percent(effect.reclassified_share, 0)});
  }
  return {.title = tr("Leaving out one indicator"), .blocks = {table}};
}

}  // namespace indicarta
