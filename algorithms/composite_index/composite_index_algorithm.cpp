#include <memory>

#include "algorithms/common/model_output.h"
#include "algorithms/common/transform_summary.h"
#include "algorithms/composite_index/consistency_report.h"
#include "algorithms/composite_index/group_summary.h"
#include "algorithms/composite_index/index_input.h"
#include "algorithms/composite_index/index_parameters.h"
#include "algorithms/composite_index/index_report.h"
#include "algorithms/composite_index/index_warnings.h"
#include "algorithms/composite_index/method_report.h"
#include "algorithms/composite_index/profile_report.h"
#include "algorithms/composite_index/robustness_report.h"
#include "algorithms/composite_index/simulation_parameters.h"
#include "algorithms/composite_index/specification_output.h"
#include "algorithms/composite_index/time_report.h"
#include "algorithms/registry.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// ModelOutput advises on the other errors of write_model().
std::string get_percentile_model_advice(ModelErrorCode code) {
  if (code != ModelErrorCode::kTooManyBaseValues) return {};
  return tr(
      "A scaling by ranks stores every value. Choose another SCALING, use fewer FIELDS, or leave out OUTPUT_MODEL.");
}

/// Returns the means and standard deviations of the observed values. A field with a single one gets a spread of 0.
Scaling compute_field_moments(const Dataset& dataset) {
  Scaling moments = fit_scaling(dataset.values);
  moments.scale = moments.scale.array().isFinite().select(moments.scale, 0);
  return moments;
}

class CompositeIndexAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {
        .id = "compositeindex",
        .name = tr("Composite index"),
        .group = ToolboxGroup::kIndices,
        .tags = tr(
            "index,composite,indicator,rank,decile,weights,deprivation,vulnerability,ampi,uncertainty,score,hdi,coinr"),
        .summary = tr("Combines indicators into one index, with ranks, classes and the uncertainty of each rank."),
        .help =
            {tr("Choose the indicators, and invert those whose high values should lower the index. For domains, "
                "denominators, goalposts or an official method, give a specification table instead. Save the model to "
                "score next year's layer against the same baseline."),
             tr("New fields: idx (the index), idx_rank (1 is highest), idx_pct (percentile, 0 to 100), idx_class (1 "
                "is lowest), imputed (the number of imputed values), c_ before each indicator's name (its "
                "contribution), d_ before each aggregate's name (its score) and, for ampi, penalty."),
             tr("With simulations: rank_low and rank_high (the interval that holds 90% of the simulated ranks), and "
                "p_top and p_bottom (the share of simulations in the highest and in the lowest class). With periods: "
                "idx_change and rank_change (since the unit's previous period; positive is a rise).")},
        .output_title = tr("Composite index")};
  }

  AlgorithmResult execute(RunContext& context) const override {
    const IndexDefinition definition = parameters_.read_definition(context, variables_);
    const UncertaintyOptions uncertainty_options = simulations_.read_options(context);
    const IndexImputation imputation = definition.options.imputation;
    const IndexInputFields fields = read_input_fields(context, imputation);
    const Dataset dataset = read_dataset(context, definition, fields);
    const Panel panel = read_panel(context, dataset, fields);
    const IndexUnits units = read_units(context, dataset, fields, panel, imputation);

    context.start_phase(tr("Building the index"));
    const CompositeIndexFit fit = fit_composite_index(dataset.values, units, definition.options,
                                                      context.get_execution().with_progress_range(0, 0.1));
    ScoredIndex index{.dataset = dataset, .panel = panel, .units = units, .model = fit.model, .scores = fit.scores};
    // The report's list of settings then shows the scaling that was used.
    if (fit.model.nodes.front().scaling == IndexScaling::kAmpi) context.set_output_value("SCALING", "ampi");
    log_scoring_notes(context, index);
    log_fit_warnings(context, index, fit);
    const std::string profile_list = context.is_report_requested() ? profile_units_.get_value(context) : "";
    const std::vector<int> profile_rows = find_profile_rows(context, index, fields.unique_id, profile_list);

    AlgorithmResult result;
    index.simulations = simulations_.run_simulations(context, index, fit, uncertainty_options, result);
    result.summary = {summarize_index(context, index)};
    if (panel.periods.size() > 1) result.summary.push_back(summarize_change(index));
    if (fit.model.indicator_count > 1) result.summary.push_back(summarize_consistency(fit));
    const auto indicator_scores = fit.scores.node_scores.leftCols(fit.model.indicator_count);
    result.summary.append_range(summarize_dominant_values(context, indicator_scores, index.list_indicator_labels()));
    result.summary.append_range(summarize_index_robustness(index));
    add_index_outputs(result, index);
    if (specification_output_.is_requested(context)) {
      result.tables[specification_output_.get_name()] = make_specification_table(fit.model, dataset.names);
    }
    SavedIndexModel model = make_saved_settings(context, fields);
    if (context.is_report_requested()) {
      result.report_sections.push_back(make_index_map_section(context, index));
      if (panel.periods.size() > 1) result.report_sections.push_back(make_time_section(context, index));
    }
    if (!fields.summary.empty())
      add_group_summary(context, index, dataset.categorical_columns.at(fields.summary), result);
    if (context.is_report_requested()) {
      add_report_details(context, index, fit, model, result);
      result.report_sections.append_range(make_profile_sections(context, index, profile_rows));
    }
    if (model_output_.is_requested(context)) {
      model.index = fit.model;
      model.neighbors = neighbors_.read_model_options(context, dataset, units.period_rows);
      model.field_moments = compute_field_moments(dataset);
      model_output_.save_model(context, dataset, std::move(model), result);
    }
    return result;
  }

  /// Also validates the parameters that depend on these fields, and warns of ineffective ones.
  IndexInputFields read_input_fields(RunContext& context, IndexImputation imputation) const {
    IndexInputFields fields;
    fields.unique_id = model_output_.get_identifier_field(context);
    fields.time = time_field_.get_value(context);
    fields.population = population_.get_value(context);
    fields.summary = summary_field_.get_value(context);
    warn_if_neighbors_are_unused(context, imputation, neighbors_);
    if (imputation == IndexImputation::kGroupMean) {
      fields.group = group_field_.get_value(context);
      if (fields.group.empty())
        throw InputError(tr("MISSING=group_mean needs GROUP_FIELD. Set it to a field such as a region."));
    } else {
      group_field_.warn_if_set(context, tr("it applies only to MISSING=group_mean"));
    }
    if (fields.time.empty() && !base_period_.get_value(context).empty()) {
      throw InputError(tr("BASE_PERIOD needs TIME_FIELD. Set it to the field with the periods."));
    }
    if (fields.summary.empty() && summary_output_.is_requested(context)) {
      throw InputError(tr("OUTPUT_SUMMARY needs SUMMARY_FIELD. Set it to a field such as a region."));
    }
    if (context.is_report_requested()) return fields;
    profile_units_.warn_if_set(context, tr("OUTPUT_HTML_FILE is not set"));
    if (!summary_output_.is_requested(context))
      summary_field_.warn_if_set(context, tr("neither OUTPUT_SUMMARY nor OUTPUT_HTML_FILE is set"));
    return fields;
  }

  Dataset read_dataset(RunContext& context, const IndexDefinition& definition, const IndexInputFields& fields) const {
    ReadOptions read_options = make_index_read_options(fields, definition.options.imputation);
    if (!parameters_.has_specification(context)) return variables_.read_dataset(context, read_options);
    read_options.variables = definition.fields;
    // A denominator or an indicator between goalposts may be constant. The fit rejects what must vary and does not.
    read_options.fitting = false;
    return variables_.read_given_variables(context, read_options);
  }

  IndexUnits read_units(RunContext& context, const Dataset& dataset, const IndexInputFields& fields, const Panel& panel,
                        IndexImputation imputation) const {
    IndexUnits units = make_index_units(context, dataset, fields, panel);
    if (const std::string base_period = base_period_.get_value(context); !base_period.empty()) {
      units.base_rows = units.period_rows[panel.find_base_period(base_period)];
      if (units.populations.size() > 0 && units.populations(units.base_rows).sum() == 0) {
        throw InputError(tr("\"%1\" is 0 or missing throughout BASE_PERIOD. Choose another field as POPULATION.",
                            fields.population));
      }
    }
    if (needs_imputation_graph(imputation, dataset)) {
      units.graph = neighbors_.build_graph(context, dataset, units.period_rows);
    }
    return units;
  }

  /// Returns the saved model without its index, its neighbors and its moments.
  SavedIndexModel make_saved_settings(const RunContext& context, const IndexInputFields& fields) const {
    SavedIndexModel model;
    model.population_field = fields.population;
    model.group_field = fields.group;
    model.time_field = fields.time;
    model.base_period = base_period_.get_value(context);
    return model;
  }

  void add_group_summary(RunContext& context, const ScoredIndex& index, const CategoricalColumn& groups,
                         AlgorithmResult& result) const {
    const std::vector<GroupSummary> summaries = summarize_groups(context, index, groups);
    result.tables[summary_output_.get_name()] = make_summary_table(index, groups, summaries);
    if (context.is_report_requested()) result.report_sections.push_back(make_summary_section(index, groups, summaries));
  }

  static void add_report_details(const RunContext& context, const ScoredIndex& index, const CompositeIndexFit& fit,
                                 const SavedIndexModel& settings, AlgorithmResult& result) {
    std::vector<report::Section>& sections = result.report_sections;
    sections.push_back(make_index_method_section(index, settings));
    sections.push_back(make_index_consistency_section(index, fit));
    sections.push_back(make_index_extremes_section(context, index));
    if (index.simulations) sections.push_back(make_index_uncertainty_section(context, index));
    sections.push_back(make_index_omission_section(index, context.get_execution().with_progress_range(0.9, 1)));
    result.citations = get_index_citations(fit.model);
  }

  VariableParameters variables_{*this,
                                {.has_standardize_parameter = false,
                                 .has_transform_parameter = false,
                                 .fields_requirement = Requirement::kOptional}};
  IndexParameters parameters_{*this};
  FieldParameter group_field_{
      *this,
      {.name = "GROUP_FIELD",
       .title = tr("Field with the groups for imputation"),
       .help =
           tr("With group_mean, a missing value becomes the mean of the units that have the same value in this field."),
       .advanced = true},
      Requirement::kOptional};
  FieldParameter population_{
      *this,
      {.name = "POPULATION",
       .title = tr("Field with the population"),
       .help = tr("If it is set, each class holds an equal share of this field's total instead of an equal "
                  "number of units, and summaries are weighted by it. It changes neither the index nor the ranks."),
       .advanced = true},
      Requirement::kOptional};
  TimeFieldParameter time_field_{*this};
  TextParameter base_period_{*this,
                             {.name = "BASE_PERIOD",
                              .title = tr("Base period"),
                              .help = tr("The period that determines the scaling, the weights and the class breaks. If "
                                         "not set, all periods together do."),
                              .advanced = true}};
  TextParameter profile_units_{*this,
                               {.name = "PROFILE_UNITS",
                                .title = tr("Units to profile"),
                                .help = tr("Ids, separated by semicolons. Each unit gets a page in the report that "
                                           "explains its rank. #41 stands for the unit that ranks 41st."),
                                .advanced = true}};
  FieldParameter summary_field_{
      *this,
      {.name = "SUMMARY_FIELD",
       .title = tr("Field with larger areas"),
       .help = tr("The summary ranks this field's values, such as states, by the mean index of their units."),
       .advanced = true},
      Requirement::kOptional};
  SimulationParameters simulations_{*this};
  TableOutput specification_output_{
      *this,
      {.name = "OUTPUT_SPEC",
       .title = tr("Specification"),
       .help =
           tr("The specification table that this run used. Edit it in a spreadsheet, and give it to the next run.")}};
  TableOutput summary_output_{
      *this,
      {.name = "OUTPUT_SUMMARY",
       .title = tr("Summary of larger areas"),
       .help =
           tr("A row for each larger area and period: group, unit_count, population, idx_mean, rank and top_share.")}};
  ModelOutput model_output_{*this};
  NeighborParameters neighbors_{*this};
  ErrorAdvice advice_{*this, get_percentile_model_advice};
};

}  // namespace

std::unique_ptr<Algorithm> make_composite_index_algorithm() { return std::make_unique<CompositeIndexAlgorithm>(); }

}  // namespace indicarta
