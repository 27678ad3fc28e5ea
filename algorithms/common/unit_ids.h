#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "algorithms/framework/run_context.h"

/// Identifies and orders the input features in table outputs and file outputs.
namespace indicarta {

/// Returns each unit's value of `id_field`, which must have been read with CategoricalRole::kIdentifier. If `id_field`
/// is empty, returns the integers of RunContext::read_row_ids().
[[nodiscard]] std::vector<std::string> get_unit_ids(RunContext& context, const Dataset& dataset,
                                                    const std::string& id_field);

/// Returns `id` without its leading zeros if it consists of digits, and otherwise unchanged.
[[nodiscard]] std::string_view strip_leading_zeros(std::string_view id);

/// Returns the indices of the units in the order of the layer's rows.
[[nodiscard]] std::vector<int> get_layer_order(const Dataset& dataset);

}  // namespace indicarta
