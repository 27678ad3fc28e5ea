#include "algorithms/composite_index/index_input.h"

#include <map>

#include "algorithms/common/population_field.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// Sets the imputation groups of `units`: one for each combination of a group and a period that occurs. `groups` may be
/// null. With groups, a row without one is in none.
void assign_imputation_groups(const CategoricalColumn* groups, const Panel& panel, IndexUnits& units) {
  if (groups == nullptr && !panel.has_periods()) return;
  const Index row_count = groups != nullptr ? groups->partition.get_unit_count() : panel.partition.get_unit_count();
  std::map<std::pair<int, int>, int> labels;
  for (Index row = 0; row < row_count; ++row) {
    const int group = groups != nullptr ? groups->partition.labels[row] : 0;
    const int period = panel.has_periods() ? panel.partition.labels[row] : 0;
    if (group == Partition::kNone) {
      units.imputation_groups.labels.push_back(Partition::kNone);
      continue;
    }
    const auto [entry, is_new] = labels.try_emplace({group, period}, units.imputation_groups.group_count);
    units.imputation_groups.labels.push_back(entry->second);
    if (!is_new) continue;
    ++units.imputation_groups.group_count;
    // The saved model has these labels, so their form is part of its format.
    std::string label = groups != nullptr ? groups->levels[group] : "";
    if (panel.has_periods()) label += '\n' + panel.periods[period];
    units.imputation_labels.push_back(std::move(label));
  }
}

}  // namespace

TimeFieldParameter::TimeFieldParameter(Algorithm& owner)
    : FieldParameter(owner,
                     {.name = "TIME_FIELD",
                      .title = tr("Field with the period"),
                      .help = tr("For a table with one row for each unit and period, such as a year. Ranks are then "
                                 "within each period, and changes are reported. It needs the field that identifies "
                                 "each unit."),
                      .advanced = true},
                     Requirement::kOptional) {}

ReadOptions make_index_read_options(const IndexInputFields& fields, IndexImputation imputation) {
  ReadOptions read_options = add_imputation_options(imputation);
  read_options.has_periods = !fields.time.empty();
  if (read_options.has_periods && fields.unique_id.empty()) {
    throw InputError(
        tr("TIME_FIELD needs UNIQUE_ID, to follow each unit from period to period. Set it to a code that "
           "is the same in all of a unit's rows."));
  }
  // A field with several purposes gets the first role, which is the strictest. make_panel() validates repeated ids.
  read_options.categorical_fields = {
      {fields.time, CategoricalRole::kGroup},
      {fields.unique_id, read_options.has_periods ? CategoricalRole::kOptional : CategoricalRole::kIdentifier},
      {fields.group, CategoricalRole::kOptional},
      {fields.summary, CategoricalRole::kOptional}};
  if (!fields.population.empty()) read_options.auxiliary_fields = {fields.population};
  return read_options;
}

Panel read_panel(const RunContext& context, const Dataset& dataset, const IndexInputFields& fields) {
  if (fields.time.empty()) return {};
  return make_panel(context, dataset.categorical_columns.at(fields.time),
                    dataset.categorical_columns.at(fields.unique_id));
}

IndexUnits make_index_units(RunContext& context, const Dataset& dataset, const IndexInputFields& fields,
                            const Panel& panel) {
  IndexUnits units;
  units.get_row_name = [&context](Index row) { return context.get_unit_name(row); };
  if (panel.has_periods()) units.period_rows = panel.partition.list_group_members();
  if (!fields.population.empty())
    units.populations = read_populations(context, dataset, "POPULATION", fields.population);
  assign_imputation_groups(fields.group.empty() ? nullptr : &dataset.categorical_columns.at(fields.group), panel,
                           units);
  return units;
}

}  // namespace indicarta
