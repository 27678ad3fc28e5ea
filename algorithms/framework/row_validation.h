#pragma once

#include <optional>
#include <span>
#include <string>

#include "algorithms/framework/dataset.h"
#include "algorithms/framework/input_layer.h"
#include "core/base/execution.h"

namespace indicarta {

/// Returns the names of the first few of `rows`, and the number of the others.
[[nodiscard]] std::string format_row_names(const InputLayer& layer, std::span<const int> rows);

/// Returns a message that names those of `usable_rows` that are totals, subtotals or means of other rows of `table`,
/// if there are any. docs/checks.md describes the rules for users.
[[nodiscard]] std::optional<std::string> describe_aggregate_rows(const InputLayer& layer, const RawTable& table,
                                                                 std::span<const int> usable_rows,
                                                                 const Execution& execution);

}  // namespace indicarta
