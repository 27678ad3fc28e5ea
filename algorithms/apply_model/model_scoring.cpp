#include "algorithms/apply_model/model_scoring.h"

#include <algorithm>
#include <map>

#include "algorithms/apply_model/index_scoring.h"
#include "algorithms/common/group_report.h"
#include "algorithms/common/loadings.h"
#include "algorithms/common/map_builder.h"
#include "algorithms/common/missing_values.h"
#include "algorithms/common/score_fields.h"
#include "algorithms/pca/regime_index_report.h"
#include "algorithms/sapca/sapca_report.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/sapca/assign.h"

namespace indicarta {
namespace {

/// Sums of squares of larger scaled values could overflow.
constexpr double kMaxScaledMagnitude = 1e100;
constexpr std::size_t kMaxListedGroups = 5;

void warn_clamped_normal_scores(RunContext& context, const Dataset& dataset, const PcaModel& model) {
  std::vector<PreprocessingCounts> counts(model.normal_scores.size());
  for (Index j = 0; j < std::ssize(counts); ++j) {
    const std::vector<double>& knots = model.normal_scores[j].values;
    const auto values = dataset.values.col(j).array();
    counts[j].clamped_count = (values < knots.front() || values > knots.back()).count();
  }
  const std::string count_list = format_variable_counts(dataset, counts, &PreprocessingCounts::clamped_count);
  if (count_list.empty()) return;
  context.log_warning(
      tr("Values outside the base layer's range get its lowest or highest normal score: %1.", count_list));
}

/// Returns the values of `dataset`, transformed, centered and scaled with the statistics of the base layer.
RowMatrix scale_dataset(RunContext& context, const Dataset& dataset, const PcaModel& model) {
  RowMatrix scores;
  if (!model.normal_scores.empty()) {
    context.log_info(tr("The model converts the indicators to the normal scores of its base layer."));
    warn_clamped_normal_scores(context, dataset, model);
    scores = apply_normal_scores(dataset.values, model.normal_scores, context.get_execution().without_progress());
  }
  RowMatrix z = model.scaling.scale_values(model.normal_scores.empty() ? dataset.values : scores);
  const bool is_in_range = (z.array().abs() < kMaxScaledMagnitude).all();
  if (!is_in_range) {
    throw InputError(
        tr("Some values are too far from those of the model's base layer: their scaled magnitude exceeds %1. Check "
           "their units of measurement.",
           kMaxScaledMagnitude));
  }
  return z;
}

report::Section make_model_loadings_section(const Dataset& dataset, const PcaModel& model) {
  const report::HeatMap heat_map = make_loadings_heat_map(
      tr("The loadings of the whole base layer."), make_variable_labels(dataset.labels, model.scaling),
      make_component_names(model.component_count), model.global.loadings.leftCols(model.component_count));
  return {.title = tr("The model's loadings"), .blocks = {heat_map}};
}

/// Adds a section with a map of `panels`, and a section with the global loadings.
void add_pca_report(AlgorithmResult& result, const RunContext& context, const Dataset& dataset, const PcaModel& model,
                    const std::string& map_caption, std::vector<report::MapPanel> panels) {
  const MapBuilder map_builder(context, dataset);
  const report::Map map = map_builder.make_map(map_caption, std::move(panels));
  result.report_sections.push_back({.title = tr("Map"), .blocks = {map}});
  result.report_sections.push_back(make_model_loadings_section(dataset, model));
}

/// The groups of a GroupPcaModel or the regimes of a SapcaModel, with the group of each unit.
struct ModelGroups {
  /// The heading of their map.
  std::string title;
  std::span<const PcaResult> fits;
  const std::vector<std::string>& names;
  const Partition& partition;
  std::span<const double> class_breaks;
};

void add_index_summary(AlgorithmResult& result, RunContext& context, const ModelGroups& groups,
                       const RegimeIndex& index) {
  result.summary.push_back(
      tr("score1 is comparable only within a group. idx and global1 are comparable across all units, and with the "
         "base layer. Ranks and percentiles compare only this layer's units."));
  result.summary.append_range(summarize_low_weights(index, groups.names));
  if (!groups.class_breaks.empty()) return;
  context.log_warning(
      tr("The model has no class breaks, so idx_class holds the deciles of this layer, and is not comparable with the "
         "base layer's. To fix the breaks, fit and save the model again."));
}

/// Scores the scaled values `z` with the PCA of each unit's group, and adds the fields, the summary and the report.
void add_group_results(AlgorithmResult& result, RunContext& context, const Dataset& dataset, const RowMatrix& z,
                       const PcaModel& model, const ModelGroups& groups, const UnitMatching& matching) {
  const Partition& partition = groups.partition;
  const Projection projection = project_units(z, partition.labels, groups.fits, model.component_count);
  const Vector global_scores = project_units(z, model.global, 1).scores;
  const RegimeIndex index = compute_regime_index(z, partition, groups.fits, model.global, model.component_count);
  add_group_score_fields(result, dataset.names, partition, groups.fits, projection, global_scores);
  add_new_unit_field(result, matching);
  add_regime_index_fields(result, dataset.names, partition, index, rank_index(index.values, groups.class_breaks));
  add_imputed_field(result, dataset);
  add_index_summary(result, context, groups, index);
  if (!context.is_report_requested()) return;
  const report::MapPanel index_panel{.title = "idx", .values = index.values, .legend = result.style.legend};
  add_pca_report(result, context, dataset, model, tr("The groups, and the index in its classes."),
                 {make_group_panel(groups.title, partition, groups.names), index_panel});
}

/// Returns each unit's index into `model.groups`, or Partition::kNone if the model lacks the unit's group. Warns of
/// such groups, and throws InputError if all groups are unknown.
Partition match_groups(RunContext& context, const CategoricalColumn& groups, const GroupPcaModel& model) {
  std::map<std::string_view, int> group_by_label;
  for (int k = 0; k < std::ssize(model.labels); ++k) group_by_label[model.labels[k]] = k;
  std::vector<int> level_groups;
  std::vector<std::string> unknown_labels;
  for (const std::string& label : groups.levels) {
    const auto entry = group_by_label.find(label);
    const bool is_known = entry != group_by_label.end();
    level_groups.push_back(is_known ? entry->second : Partition::kNone);
    if (!is_known) unknown_labels.push_back(label);
  }
  if (unknown_labels.size() == groups.levels.size()) {
    throw InputError(tr("No group of \"%1\" is in the model. The layer has %2, and the model has %3. Check the field.",
                        groups.field, join_truncated(unknown_labels, kMaxListedGroups),
                        join_truncated(model.labels, kMaxListedGroups)));
  }
  Partition partition{.group_count = static_cast<int>(model.groups.size())};
  for (const int level : groups.partition.labels) partition.labels.push_back(level_groups[level]);
  if (!unknown_labels.empty()) {
    context.log_warning(
        tr("The model has no PCA for these groups: %1. Their %2 {2|row gets|rows get} global1, and NULL in the other "
           "scores.",
           join_truncated(unknown_labels), std::ranges::count(partition.labels, Partition::kNone)));
  }
  return partition;
}

AlgorithmResult score_with_pca(RunContext& context, const Dataset& dataset, const PcaModel& model,
                               const UnitMatching& matching) {
  context.start_phase(tr("Scoring"));
  const Projection projection =
      project_units(scale_dataset(context, dataset, model), model.global, model.component_count);
  AlgorithmResult result;
  add_global_score_fields(result, projection);
  add_new_unit_field(result, matching);
  add_imputed_field(result, dataset);
  const report::MapPanel panel{.title = "score1", .values = projection.scores.col(0), .legend = result.style.legend};
  result.summary = {tr("The mean of score1 is %1. In the base layer it was 0.", format_fixed(panel.values.mean(), 3))};
  if (context.is_report_requested()) add_pca_report(result, context, dataset, model, tr("The first score."), {panel});
  return result;
}

AlgorithmResult score_with_group_pca(RunContext& context, const Dataset& dataset, const GroupPcaModel& model,
                                     const UnitMatching& matching) {
  context.start_phase(tr("Scoring"));
  const CategoricalColumn& groups = dataset.categorical_columns.at(model.group_field);
  const Partition partition = match_groups(context, groups, model);
  const RowMatrix z = scale_dataset(context, dataset, model.pca);
  AlgorithmResult result;
  add_group_results(result, context, dataset, z, model.pca,
                    {groups.field, model.groups, model.labels, partition, model.class_breaks}, matching);
  return result;
}

AlgorithmResult score_with_sapca(RunContext& context, const Dataset& dataset, const Graph& graph,
                                 const SapcaModel& model, const UnitMatching& matching) {
  const std::vector<int>& saved_regimes = matching.member_list_indices;
  const RowMatrix z = scale_dataset(context, dataset, model.pca);
  Partition regimes{.labels = saved_regimes, .group_count = static_cast<int>(model.regimes.size())};
  AlgorithmResult result;
  if (!matching.new_ids.empty()) {
    context.start_phase(tr("Assigning new units"));
    regimes.labels = assign_regimes(z, graph, model.regimes, model.pca.component_count, model.spatial_weight,
                                    saved_regimes, context.get_execution());
    result.summary.push_back(
        tr("Known units keep their regime. Each new unit is assigned to the regime that best fits its values and its "
           "neighbors."));
  }
  context.start_phase(tr("Scoring"));
  const std::vector<std::string> regime_names = make_regime_names(regimes.group_count);
  result.columns.push_back(make_label_column("regime", regimes));
  add_group_results(result, context, dataset, z, model.pca,
                    {tr("Regimes"), model.regimes, regime_names, regimes, model.class_breaks}, matching);
  if (regimes.group_count > 1) result.style = {.column = "regime", .legend = make_category_legend(regime_names)};
  return result;
}

}  // namespace

AlgorithmResult score_dataset(RunContext& context, const Dataset& dataset, const Graph& graph, const SavedModel& model,
                              const UnitMatching& matching) {
  if (std::holds_alternative<SavedIndexModel>(model.fit)) return score_with_index(context, dataset, model, matching);
  if (const auto* fit = std::get_if<PcaModel>(&model.fit)) return score_with_pca(context, dataset, *fit, matching);
  if (const auto* fit = std::get_if<GroupPcaModel>(&model.fit)) {
    return score_with_group_pca(context, dataset, *fit, matching);
  }
  return score_with_sapca(context, dataset, graph, std::get<SapcaModel>(model.fit), matching);
}

}  // namespace indicarta
