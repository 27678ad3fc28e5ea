#pragma once

#include "algorithms/apply_model/unit_matching.h"
#include "algorithms/composite_index/index_input.h"

namespace indicarta {

/// Returns the fields that scoring with the composite index `model` reads besides its variables.
[[nodiscard]] IndexInputFields get_index_input_fields(const SavedModel& model);

/// Scores `dataset`, which was read with those fields, with the composite index `model`.
[[nodiscard]] AlgorithmResult score_with_index(RunContext& context, const Dataset& dataset, const SavedModel& model,
                                               const UnitMatching& matching);

}  // namespace indicarta
