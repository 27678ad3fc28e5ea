#include <algorithm>
#include <memory>

#include "algorithms/apply_model/index_scoring.h"
#include "algorithms/apply_model/model_comparison.h"
#include "algorithms/apply_model/model_scoring.h"
#include "algorithms/apply_model/unit_matching.h"
#include "algorithms/common/field_table.h"
#include "algorithms/common/missing_values.h"
#include "algorithms/common/variable_parameters.h"
#include "algorithms/registry.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta {
namespace {

/// The columns of FIELD_MAP are the name in the model and the name in the layer.
constexpr int kFieldMapColumnCount = 2;
constexpr std::size_t kMaxListedFields = 40;

/// The neighbor rule comes from the model, so no parameter of this algorithm can change it.
std::string get_saved_neighbor_advice(NeighborErrorCode) {
  return tr("The model determines how neighbors are found. Check the layer, or fit the model with another rule.");
}

std::string get_model_reading_advice(ModelErrorCode code) {
  switch (code) {
    case ModelErrorCode::kUnknownFormat:
      return tr("Set MODEL to the \"Saved model\" output of the composite index, PCA, PCA by group or SA-PCA.");
    case ModelErrorCode::kNewerVersion:
      return tr("Update the plugin.");
    case ModelErrorCode::kCorruptFile:
    case ModelErrorCode::kInvalidModel:
      return tr("Set MODEL to an intact copy, or save the model again.");
    case ModelErrorCode::kChecksumMismatch:
      return tr("Set MODEL to an intact copy or, if you edited the file deliberately, delete its \"checksum\" line.");
    case ModelErrorCode::kInsufficientMemory:
      return tr("Close other programs, or use a computer with more memory.");
    case ModelErrorCode::kFileTooLarge:
    case ModelErrorCode::kTooManyBaseValues:
      // Only write_model() throws these.
      break;
  }
  return {};
}

/// Replaces the field names in `model` by their names in the layer. `field_map_cells` is the value of FIELD_MAP.
void rename_fields(SavedModel& model, const std::vector<std::string>& field_map_cells) {
  std::vector<std::string*> fields;
  fields.append_range(model.fields | std::views::transform([](std::string& field) { return &field; }));
  if (auto* fit = std::get_if<GroupPcaModel>(&model.fit)) fields.push_back(&fit->group_field);
  if (auto* fit = std::get_if<SavedIndexModel>(&model.fit))
    fields.insert(fields.end(), {&fit->group_field, &fit->time_field});
  fields.push_back(&model.unique_id);
  std::erase_if(fields, [](const std::string* field) { return field->empty(); });
  std::vector<std::string> saved_names;
  saved_names.reserve(fields.size());
  for (const std::string* field : fields) saved_names.push_back(*field);
  const std::vector<std::vector<std::string>> rows =
      match_rows_to_fields(field_map_cells, kFieldMapColumnCount, saved_names, "FIELD_MAP", tr("the model's fields"));
  for (std::string* field : fields) {
    // A variable may also be the group field or the identifier. Its row is that of its first occurrence.
    const std::string& layer_name = rows[std::ranges::find(saved_names, *field) - saved_names.begin()].front();
    if (!layer_name.empty()) *field = layer_name;
  }
}

/// Sets the time field of an index to `requested_field`. If that is empty, the model keeps its own if INPUT has it.
void select_time_field(RunContext& context, SavedModel& model, const std::string& requested_field) {
  auto* fit = std::get_if<SavedIndexModel>(&model.fit);
  if (fit == nullptr) {
    if (requested_field.empty()) return;
    throw InputError(tr(
        "TIME_FIELD applies only to the model of a composite index. Leave it unset, and score one period at a time."));
  }
  if (!requested_field.empty()) {
    fit->time_field = requested_field;
  } else if (!fit->time_field.empty() && !context.find_missing_fields({fit->time_field}).empty()) {
    fit->time_field.clear();
  }
}

/// Returns options that select the same rows as the algorithm that saved `model` would.
ReadOptions make_read_options(const SavedModel& model) {
  ReadOptions read_options;
  if (const auto* fit = std::get_if<SavedIndexModel>(&model.fit)) {
    read_options = make_index_read_options(get_index_input_fields(model), fit->index.imputation);
  }
  if (const PcaModel* pca = model.find_pca()) read_options = add_imputation_options(pca->imputation.method);
  if (const auto* fit = std::get_if<GroupPcaModel>(&model.fit)) {
    read_options.categorical_fields[fit->group_field] = CategoricalRole::kGroup;
  }
  if (std::holds_alternative<SapcaModel>(model.fit)) read_options.spatial = true;
  if (!model.unique_id.empty())
    read_options.categorical_fields.try_emplace(model.unique_id, CategoricalRole::kIdentifier);
  read_options.variables = model.fields;
  read_options.nodata = model.nodata;
  read_options.zero_values = model.zero_values;
  read_options.fitting = false;
  return read_options;
}

/// Returns null if `model` never needs neighbors.
const NeighborOptions* find_neighbor_options(const SavedModel& model) {
  if (const auto* sapca = std::get_if<SapcaModel>(&model.fit)) return &sapca->neighbors;
  if (const auto* fit = std::get_if<SavedIndexModel>(&model.fit)) {
    return fit->index.imputation == IndexImputation::kNeighbors ? &fit->neighbors : nullptr;
  }
  const ImputationModel& imputation = model.find_pca()->imputation;
  return imputation.method == IndexImputation::kNeighbors ? &imputation.neighbors : nullptr;
}

/// Returns the neighbor graph if the imputation of a PCA or the assignment of new units to regimes needs it, and
/// otherwise a graph without units.
Graph build_required_graph(RunContext& context, const Dataset& dataset, const SavedModel& model,
                           const UnitMatching& matching) {
  if (model.find_pca() == nullptr) return {};
  const bool assigns_regimes = std::holds_alternative<SapcaModel>(model.fit) && !matching.new_ids.empty();
  if (!assigns_regimes && !needs_imputation_graph(model.find_pca()->imputation.method, dataset)) return {};
  const GraphRequest request{
      .options = *find_neighbor_options(model), .default_id_field = model.unique_id, .is_from_model = true};
  return build_neighbor_graph(context, dataset, request);
}

void validate_distinct_fields(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) == 1) continue;
    throw InputError(tr("The field \"%1\" is mapped to two of the model's variables. Check FIELD_MAP.", name));
  }
}

class ApplyModelAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {
        .id = "applymodel",
        .name = tr("Apply a saved model"),
        .group = ToolboxGroup::kIndices,
        .tags = tr("model,apply,score,predict,base,year,frozen,index,composite,pca,regimes,update"),
        .summary = tr("Scores a layer with a saved index or PCA, without refitting it."),
        .help =
            {tr("Use it to measure a later year against the baseline of the base year. The model is the file that the "
                "composite index, PCA, PCA by group or SA-PCA saved, and the layer needs the same fields."),
             tr("New fields for an index: idx, idx_rank, idx_pct, idx_class, imputed, c_ and d_ fields and, for ampi, "
                "penalty; with periods, idx_change and rank_change. For a PCA: score1, score2, …, residual and, if the "
                "model imputes, imputed; with groups also "
                "global1, idx, idx_rank, idx_pct, idx_class and the l1_, l2_ and w_ fields; for SA-PCA also regime. If "
                "the model lists its units: new_unit (1 or 0).")},
        .output_title = tr("Scored layer")};
  }

  AlgorithmResult execute(RunContext& context) const override {
    const SavedModel model = load_model(context);
    Dataset dataset = read_dataset(context, model);
    validate_no_empty_variables(dataset);
    const bool has_members = !model.members.empty();
    UnitMatching matching;
    if (has_members) matching = match_unit_ids(model, dataset.categorical_columns.at(model.unique_id));
    const Graph graph = build_required_graph(context, dataset, model, matching);
    // A composite index imputes the values while it scores them.
    if (const PcaModel* pca = model.find_pca()) impute_dataset(context, dataset, pca->imputation, graph);
    report::Section comparison = compare_with_base_layer(context, model, dataset);

    AlgorithmResult result = score_dataset(context, dataset, graph, model, matching);
    // The summary of an index begins with its conclusion.
    result.summary.insert(
        result.summary.begin() + (model.find_pca() == nullptr ? 1 : 0),
        tr("%1 {1|row was|rows were} scored with a model that %2 fitted to %3 rows. Nothing was refitted.",
           dataset.get_unit_count(), model.get_algorithm_id(), model.unit_count));
    result.report_sections.push_back(std::move(comparison));
    if (has_members)
      add_matching_outputs(result, context, matching, dataset.categorical_columns.at(model.unique_id).field);
    return result;
  }

  /// Returns the model in MODEL, with its fields renamed by FIELD_MAP, TIME_FIELD and UNIQUE_ID.
  SavedModel load_model(RunContext& context) const {
    context.start_phase(tr("Reading the model"));
    SavedModel model = read_model(model_file_.get_contents(context), context.get_execution().without_progress());
    if (model.is_unverified) {
      context.log_warning(tr("The model has no checksum, so it may have been edited since it was saved."));
    }
    rename_fields(model, field_map_.get_value(context));
    select_time_field(context, model, time_field_.get_value(context));
    const NeighborOptions* neighbors = find_neighbor_options(model);
    const bool uses_weights_file = neighbors != nullptr && neighbors->rule == NeighborRule::kFile;
    if (!uses_weights_file) weights_file_.warn_if_set(context, tr("the model does not use a weights file"));
    const std::string id_field = unique_id_.get_value(context);
    if (id_field.empty()) return model;
    if (model.unique_id.empty() && !uses_weights_file) {
      context.log_warning(tr("The model was saved without UNIQUE_ID, so new and lost units cannot be identified."));
    }
    if (!model.unique_id.empty() || !time_field_.get_value(context).empty()) model.unique_id = id_field;
    return model;
  }

  Dataset read_dataset(RunContext& context, const SavedModel& model) const {
    const ReadOptions read_options = number_parsing_.add_parsing_options(context, make_read_options(model));
    std::vector<std::string> fields = model.fields;
    fields.append_range(read_options.categorical_fields | std::views::keys);
    std::erase(fields, "");
    const bool has_all_fields = context.find_missing_fields(fields).empty();
    Dataset dataset;
    try {
      dataset = context.read_dataset(read_options);
    } catch (const InputError& error) {
      if (has_all_fields) throw;
      // The user did not choose the fields, and may not know which ones the model needs.
      throw InputError(tr("%1 (The model's indicators are %2. Use FIELD_MAP if they have other names in this layer.)",
                          error.what(), join_truncated(model.fields, kMaxListedFields)));
    }
    validate_distinct_fields(dataset.names);
    return dataset;
  }

  FileParameter model_file_{*this,
                            {.name = "MODEL",
                             .title = tr("Saved model"),
                             .help = tr("The JSON file that an earlier run saved as its OUTPUT_MODEL.")},
                            tr("JSON files (*.json)"),
                            kMaxModelBytes,
                            Requirement::kRequired};
  FieldParameter unique_id_{
      *this,
      {.name = "UNIQUE_ID",
       .title = tr("Field that identifies each unit"),
       .help = tr("Its values are matched with the identifiers in the model, to keep the regimes and to report new and "
                  "lost units, and with the ids of WEIGHTS_FILE. If it is not set, the field of the same name as in "
                  "the base layer is used.")},
      Requirement::kOptional};
  TimeFieldParameter time_field_{*this};
  MatrixParameter field_map_{
      *this,
      {.name = "FIELD_MAP",
       .title = tr("Fields with new names"),
       .help = tr("A row for each of the model's fields that has another name in this layer. On the command line: "
                  "income_2023,income_2024,jobs_2023,jobs_2024"),
       .advanced = true},
      {tr("Field in the model"), tr("Field in the layer")}};
  WeightsFileParameter weights_file_{
      *this,
      tr("The neighbors of this layer, for a model that was fitted with a weights file. They are needed to impute "
         "missing values from neighbors, and to assign new units to regimes.")};
  NumberParsingParameters number_parsing_{*this};
  ValueOutputs outputs_{*this,
                        {{.name = "NEW_UNITS", .title = tr("Units that the model does not list")},
                         {.name = "LOST_UNITS", .title = tr("Units of the model that are absent or skipped")}}};
  ErrorAdvice advice_{*this, get_model_reading_advice};
  ErrorAdvice neighbor_advice_{*this, get_saved_neighbor_advice};
};

}  // namespace

std::unique_ptr<Algorithm> make_apply_model_algorithm() { return std::make_unique<ApplyModelAlgorithm>(); }

}  // namespace indicarta
