#pragma once

#include "algorithms/framework/run_context.h"
#include "algorithms/regions/region_run.h"

namespace indicarta {

/// Returns "Region 1", "Region 2", and so on.
[[nodiscard]] std::vector<std::string> make_region_names(const RegionRun& run);
/// Returns a panel that colors the units by color_id.
[[nodiscard]] report::MapPanel make_color_panel(const RegionRun& run);

/// Adds the fields region and color_id to `result`, and sets its style.
void add_region_fields(AlgorithmResult& result, const RegionRun& run);
/// Returns OUTPUT_REGIONS: one dissolved feature for each region, with its size, its total and its means.
[[nodiscard]] Table make_region_table(const RegionRun& run, const Execution& execution);

}  // namespace indicarta
