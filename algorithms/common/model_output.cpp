#include "algorithms/common/model_output.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

std::string get_model_writing_advice(ModelErrorCode code) {
  if (code == ModelErrorCode::kFileTooLarge) return tr("Use fewer FIELDS or groups, or leave out OUTPUT_MODEL.");
  if (code == ModelErrorCode::kInvalidModel) return tr("Leave out OUTPUT_MODEL to run without saving the model.");
  return {};
}

/// Returns the identifiers of each regime's units, or one list of all identifiers if `regimes` is empty. Each list is
/// in the sorted order of `identifiers.levels`, so that a reader of the file can find an identifier.
std::vector<std::vector<std::string>> list_members(const CategoricalColumn& identifiers, const Partition& regimes) {
  // With regimes, identifiers are unique, so each level belongs to exactly one unit.
  std::vector<int> level_regimes(identifiers.levels.size());
  for (Index i = 0; i < regimes.get_unit_count(); ++i)
    level_regimes[identifiers.partition.labels[i]] = regimes.labels[i];
  std::vector<std::vector<std::string>> members(std::max(regimes.group_count, 1));
  for (std::size_t level = 0; level < level_regimes.size(); ++level) {
    members[level_regimes[level]].push_back(identifiers.levels[level]);
  }
  return members;
}

}  // namespace

ModelOutput::ModelOutput(Algorithm& owner, bool requires_unique_id)
    : requires_unique_id_(requires_unique_id),
      unique_id_(owner,
                 {.name = "UNIQUE_ID",
                  .title = tr("Field that identifies each unit"),
                  .help = (requires_unique_id
                               ? tr("A code that stays the same from year to year. A saved model needs it to store the "
                                    "regime of each unit.")
                               : tr("A code or name that stays the same from year to year. A saved model stores its "
                                    "values, so that new and lost units can be reported when the model is applied.")) +
                          " " + tr("The ids of WEIGHTS_FILE are matched with it."),
                  .advanced = true},
                 Requirement::kOptional),
      file_(owner,
            {.name = "OUTPUT_MODEL",
             .title = tr("Saved model"),
             .help = tr("The fitted parameters, as a JSON file. \"Apply a saved model\" scores another layer with it, "
                        "such as next year's.")},
            tr("JSON files (*.json)")),
      advice_(owner, get_model_writing_advice) {}

ReadOptions ModelOutput::add_identifier_field(const RunContext& context, ReadOptions read_options) const {
  const std::string field = unique_id_.get_value(context);
  if (field.empty() && requires_unique_id_ && file_.is_requested(context)) {
    throw InputError(
        tr("A saved model stores each unit's regime by its identifier. Set UNIQUE_ID to a field that identifies each "
           "unit, or leave out OUTPUT_MODEL."));
  }
  if (!field.empty()) read_options.categorical_fields[field] = CategoricalRole::kIdentifier;
  return read_options;
}

void ModelOutput::save_model(RunContext& context, const Dataset& dataset, ModelFit fit, AlgorithmResult& result,
                             const Partition& regimes) const {
  if (!file_.is_requested(context)) return;
  SavedModel model{.fields = dataset.names,
                   .nodata = dataset.nodata,
                   .zero_values = dataset.zero_values,
                   .unit_count = dataset.get_unit_count(),
                   .fit = std::move(fit)};
  if (const std::string field = unique_id_.get_value(context); !field.empty()) {
    const CategoricalColumn& identifiers = dataset.categorical_columns.at(field);
    model.unique_id = identifiers.field;
    model.members = list_members(identifiers, regimes);
  }
  result.files[file_.get_name()] = write_model(model, context.get_execution().without_progress());
}

}  // namespace indicarta
