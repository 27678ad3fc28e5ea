#pragma once

#include <string>

#include "algorithms/framework/run_context.h"

namespace indicarta {

/// Returns the only auxiliary column of `dataset`, with 0 for each missing value, and warns of those. It was read from
/// `field`, which is the value of the parameter `parameter_name`. Throws InputError if a value is negative, or all are
/// 0.
[[nodiscard]] Vector read_populations(RunContext& context, const Dataset& dataset, const std::string& parameter_name,
                                      const std::string& field);

}  // namespace indicarta
