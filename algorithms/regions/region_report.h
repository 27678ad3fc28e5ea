#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"
#include "algorithms/regions/region_run.h"

namespace indicarta {

/// Returns the paragraphs on the regions' sizes, their totals, and the parts that joined a region across a gap.
[[nodiscard]] std::vector<std::string> summarize_region_run(const RunContext& context, const RegionRun& run);
[[nodiscard]] std::vector<report::Section> make_region_sections(const RunContext& context, const RegionRun& run);

}  // namespace indicarta
