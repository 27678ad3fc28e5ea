#pragma once

#include <string>

#include "algorithms/composite_index/index_outputs.h"

/// Reports how an index changes over at least two periods.
namespace indicarta {

/// Returns a paragraph on the change from the first period to the last.
[[nodiscard]] std::string summarize_change(const ScoredIndex& index);

/// Returns a section with the trend, the transitions between classes, and the largest changes.
[[nodiscard]] report::Section make_time_section(const RunContext& context, const ScoredIndex& index);

}  // namespace indicarta
