#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"
#include "core/model/saved_model.h"

/// Matches the units of a layer with the members of a saved model, by identifier.
namespace indicarta {

struct UnitMatching {
  /// For each unit, the index of the list in SavedModel::members that contains it, or Partition::kNone for a new unit.
  /// For a SapcaModel, that index is the regime.
  std::vector<int> member_list_indices;
  std::vector<std::string> new_ids;
  /// The members that are not in the dataset, because their row is absent or was skipped.
  std::vector<std::string> lost_ids;
};

/// Matches `identifiers` with the members of `model`, which must have some. Numeric identifiers that differ only in
/// leading zeros, which spreadsheets drop, also match unless that is ambiguous.
[[nodiscard]] UnitMatching match_unit_ids(const SavedModel& model, const CategoricalColumn& identifiers);

/// Adds the field new_unit, unless `matching` is empty.
void add_new_unit_field(AlgorithmResult& result, const UnitMatching& matching);

/// Adds the outputs NEW_UNITS and LOST_UNITS, and a summary paragraph. Lists the new and the lost units in the log and
/// in the report. `id_field` is the name of the identifier field.
void add_matching_outputs(AlgorithmResult& result, RunContext& context, const UnitMatching& matching,
                          const std::string& id_field);

}  // namespace indicarta
