#include "algorithms/apply_model/index_scoring.h"

#include "algorithms/composite_index/index_report.h"
#include "algorithms/composite_index/index_warnings.h"
#include "algorithms/composite_index/method_report.h"
#include "algorithms/composite_index/time_report.h"
#include "core/base/text.h"

namespace indicarta {

IndexInputFields get_index_input_fields(const SavedModel& model) {
  const auto& fit = std::get<SavedIndexModel>(model.fit);
  return {.unique_id = model.unique_id, .time = fit.time_field, .group = fit.group_field};
}

AlgorithmResult score_with_index(RunContext& context, const Dataset& dataset, const SavedModel& model,
                                 const UnitMatching& matching) {
  const auto& fit = std::get<SavedIndexModel>(model.fit);
  const IndexInputFields fields = get_index_input_fields(model);
  const Panel panel = read_panel(context, dataset, fields);
  IndexUnits units = make_index_units(context, dataset, fields, panel);
  if (needs_imputation_graph(fit.index.imputation, dataset)) {
    const GraphRequest request{.options = fit.neighbors,
                               .period_units = units.period_rows,
                               .default_id_field = model.unique_id,
                               .is_from_model = true};
    units.graph = build_neighbor_graph(context, dataset, request);
  }
  context.start_phase(tr("Scoring"));
  const IndexScores scores = apply_composite_index(dataset.values, units, fit.index, context.get_execution());
  const ScoredIndex index{.dataset = dataset, .panel = panel, .units = units, .model = fit.index, .scores = scores};
  log_scoring_notes(context, index);

  AlgorithmResult result;
  result.summary.push_back(summarize_index(context, index));
  result.summary.push_back(
      tr("The index and its classes use the scaling and the breaks of the base layer, so they are comparable with that "
         "layer's. Ranks and percentiles compare only this layer's units."));
  if (panel.periods.size() > 1) result.summary.push_back(summarize_change(index));
  add_index_outputs(result, index);
  add_new_unit_field(result, matching);
  if (!context.is_report_requested()) return result;

  result.report_sections.push_back(make_index_map_section(context, index));
  if (panel.periods.size() > 1) result.report_sections.push_back(make_time_section(context, index));
  result.report_sections.push_back(make_index_extremes_section(context, index));
  result.report_sections.push_back(make_index_method_section(index, fit));
  result.report_sections.back().title = tr("Method, as fitted to the base layer");
  result.citations = get_index_citations(fit.index);
  return result;
}

}  // namespace indicarta
