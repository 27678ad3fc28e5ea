#pragma once

#include "algorithms/framework/input_layer.h"
#include "algorithms/framework/run_context.h"

namespace indicarta {

/// Reports polygons that cover others and, for a spatial method, units that coincide. `shapes` are those of the units
/// of `dataset`. docs/checks.md describes the rules for users.
void validate_unit_geometry(RunContext& context, const InputLayer& layer, const Dataset& dataset, const Shapes& shapes,
                            const ReadOptions& read_options);

}  // namespace indicarta
