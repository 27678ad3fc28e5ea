#pragma once

#include <string>

#include "algorithms/framework/run_context.h"
#include "core/gwpca/gwpca_types.h"

/// The text and the report section of gwpca's stationarity test.
namespace indicarta {

/// Returns the conclusion of the test. It claims spatial structure only if replicated values cannot explain the result.
[[nodiscard]] std::string summarize_stationarity(const RunContext& context, const ScaledDataset& dataset,
                                                 const StationarityResult& test);
/// Returns a description of how the test was run.
[[nodiscard]] std::string describe_stationarity_test(const ScaledDataset& dataset, const StationarityResult& test,
                                                     const GwpcaOptions& options);
[[nodiscard]] report::Section make_stationarity_section(const StationarityResult& test);

}  // namespace indicarta
