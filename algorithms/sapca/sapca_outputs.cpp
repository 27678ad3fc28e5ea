#include "algorithms/sapca/sapca_outputs.h"

#include <algorithm>

#include "algorithms/common/group_report.h"
#include "algorithms/common/loadings.h"
#include "algorithms/sapca/verdict_report.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

void set_value_outputs(RunContext& context, const SapcaResult& fit) {
  context.set_output_value("VERDICT", get_verdict_id(fit.verdict));
  context.set_output_value("GROUPS", std::int64_t{fit.partition.group_count});
  context.set_output_value("SPATIAL_WEIGHT", fit.spatial_weight);
  context.set_output_value("MIN_SIZE", std::int64_t{fit.min_group_size});
  context.set_output_value("ENERGY", fit.energy);
  context.set_output_value("RESIDUAL", fit.residual_sum);
  context.set_output_value("AGREEMENT", std::int64_t{fit.agreement_count});
  context.set_output_value("HELDOUT", fit.validation ? fit.validation->heldout_share : kMissing);
  context.set_output_value("HELDOUT_GLOBAL", fit.validation ? fit.validation->global_heldout_share : kMissing);
  context.set_output_value("STABILITY", fit.validation ? fit.validation->stability : kMissing);
  context.set_output_value("LOADINGS_Z", fit.test ? fit.test->z : kMissing);
  context.set_output_value("P_VALUE", fit.test ? fit.test->p_value : kMissing);
}

/// Inserts the fields rank_low and rank_high after idx_class. They are NULL without validation.
void insert_rank_intervals(std::vector<Column>& columns, const SapcaRun& run, const Execution& execution) {
  const Vector missing_ranks = Vector::Constant(run.dataset.get_unit_count(), kMissing);
  std::array interval_columns = {make_integer_column("rank_low", missing_ranks),
                                 make_integer_column("rank_high", missing_ranks)};
  if (const auto inputs = run.get_interval_inputs()) {
    const RankIntervals intervals = compute_rank_intervals(*inputs, execution);
    std::ranges::copy(intervals.low, interval_columns[0].values.begin());
    std::ranges::copy(intervals.high, interval_columns[1].values.begin());
  }
  columns.insert_range(std::ranges::find(columns, "idx_class", &Column::name) + 1, interval_columns);
}

/// Appends the fields loading_low and loading_high to the result of make_loadings_table().
void append_loading_intervals(Table& table, const SapcaRun& run) {
  const Vector loadings = std::ranges::find(table.columns, "loading", &Column::name)->values;
  const Index variable_count = run.dataset.z.cols();
  // In row-major order, the elements are in the order of the table: by group, component and variable.
  RowMatrix margins = RowMatrix::Constant(run.get_regime_count(), run.fit.component_count * variable_count, kMissing);
  if (const auto inputs = run.get_interval_inputs()) {
    for (int component = 0; component < run.fit.component_count; ++component) {
      margins.middleCols(component * variable_count, variable_count) = compute_loading_margins(*inputs, component);
    }
  }
  // std::clamp() returns a missing value unchanged.
  const auto clamp_loading = [](double loading) { return std::clamp(loading, -1.0, 1.0); };
  const auto row_margins = margins.reshaped<Eigen::RowMajor>();
  table.columns.push_back({.name = "loading_low", .values = (loadings - row_margins).unaryExpr(clamp_loading)});
  table.columns.push_back({.name = "loading_high", .values = (loadings + row_margins).unaryExpr(clamp_loading)});
}

/// Returns a legend for the values of Style::split.
Legend make_split_legend(const std::vector<std::string>& regime_names) {
  Legend legend;
  for (int regime = 0; regime < std::ssize(regime_names); ++regime) {
    const double value = 2 * regime + 1;
    const Color color = get_category_color(regime);
    legend.classes.push_back({.lower = value, .upper = value, .label = regime_names[regime], .color = color});
    legend.classes.push_back({.lower = value + 1,
                              .upper = value + 1,
                              .label = tr("%1, doubtful", regime_names[regime]),
                              .color = lighten_color(color)});
  }
  return legend;
}

Style make_regime_style(const SapcaRun& run) {
  if (!run.fit.validation) return {.column = "regime", .legend = make_category_legend(run.regime_names)};
  return {.column = "regime",
          .legend = make_split_legend(run.regime_names),
          .split = CategorySplit{.probability_column = "regime_p", .threshold = kMinConfidentProbability}};
}

}  // namespace

void add_sapca_outputs(AlgorithmResult& result, RunContext& context, const SapcaRun& run) {
  const SapcaResult& fit = run.fit;
  set_value_outputs(context, fit);
  result.columns.push_back(make_label_column("regime", fit.partition));
  result.columns.push_back({.name = "regime_p",
                            .values = fit.validation ? fit.validation->label_probabilities
                                                     : Vector::Constant(run.dataset.get_unit_count(), kMissing)});
  add_group_outputs(result, context, run.dataset, run.global_pca, run.regime_pca);
  insert_rank_intervals(result.columns, run, context.get_execution().without_progress());
  if (result.tables.contains(LoadingsOutput::kName))
    append_loading_intervals(result.tables[LoadingsOutput::kName], run);
  if (run.get_regime_count() > 1) result.style = make_regime_style(run);
  result.style.heading = make_verdict_heading(fit);
  result.abstract = result.summary.front();
}

report::MapPanel make_regime_panel(const SapcaRun& run) {
  const std::string title = make_verdict_heading(run.fit);
  if (!run.fit.validation) return make_group_panel(title, run.fit.partition, run.regime_names);
  const auto is_confident = run.fit.validation->label_probabilities.array() >= kMinConfidentProbability;
  report::MapPanel panel{
      .title = title,
      .values = 2 * make_label_column({}, run.fit.partition).values.array() - is_confident.cast<double>(),
      .legend = make_split_legend(run.regime_names)};
  for (LegendClass& legend_class : panel.legend.classes) {
    legend_class.label = tr("%1 (n = %2)", legend_class.label, (panel.values.array() == legend_class.lower).count());
  }
  return panel;
}

}  // namespace indicarta
