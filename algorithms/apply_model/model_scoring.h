#pragma once

#include "algorithms/apply_model/unit_matching.h"
#include "algorithms/framework/run_context.h"
#include "core/model/saved_model.h"

namespace indicarta {

/// Scores `dataset` with `model`, and returns the new fields, the style, the summary and the report sections.
/// For a model with a PCA, the missing values of `dataset` must have been imputed. `graph` is read only to impute from
/// neighbors and to assign new units to regimes. `matching` is empty if `model` lists no members.
[[nodiscard]] AlgorithmResult score_dataset(RunContext& context, const Dataset& dataset, const Graph& graph,
                                            const SavedModel& model, const UnitMatching& matching);

}  // namespace indicarta
