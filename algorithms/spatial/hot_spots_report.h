#pragma once

#include <string>
#include <vector>

#include "algorithms/spatial/local_test_parameters.h"
#include "core/autocorrelation/getis_ord.h"

namespace indicarta {

/// Returns the legend of the bins from -3 (blue) to 3 (red).
[[nodiscard]] Legend make_hot_spot_legend();

/// Returns the paragraphs of AlgorithmResult::summary.
[[nodiscard]] std::vector<std::string> summarize_hot_spots(const RunContext& context, const LocalTestInput& input,
                                                           const GetisOrdResult& hot_spots);

/// Returns the sections with the maps, the count in each bin, the most extreme units and the Moran scatter plot.
[[nodiscard]] std::vector<report::Section> make_hot_spot_report(const RunContext& context, const LocalTestInput& input,
                                                                const GetisOrdResult& hot_spots);

}  // namespace indicarta
