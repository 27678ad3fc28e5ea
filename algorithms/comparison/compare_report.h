#pragma once

#include <string>
#include <vector>

#include "algorithms/common/map_builder.h"
#include "core/comparison/comparison.h"

/// The summary and the report of `compare`.
namespace indicarta {

/// Returns the paragraphs that open the log and the report. They name the best method, and any caveats.
[[nodiscard]] std::vector<std::string> summarize_comparison(const ComparisonResult& comparison);
[[nodiscard]] std::vector<report::Section> make_comparison_sections(const ComparisonResult& comparison,
                                                                    const MapBuilder& map_builder);

}  // namespace indicarta
