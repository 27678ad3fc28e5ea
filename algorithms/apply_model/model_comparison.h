#pragma once

#include "algorithms/framework/run_context.h"
#include "core/model/saved_model.h"

namespace indicarta {

/// Throws InputError if a variable of `dataset` has only missing values.
void validate_no_empty_variables(const Dataset& dataset);

/// Returns a section that compares each variable's mean and spread in `dataset` with those in the base layer of
/// `model`. Stops at a change that suggests another unit of measurement, and warns of a large shift of a mean.
[[nodiscard]] report::Section compare_with_base_layer(RunContext& context, const SavedModel& model,
                                                      const Dataset& dataset);

}  // namespace indicarta
