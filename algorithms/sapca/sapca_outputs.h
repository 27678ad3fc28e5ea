#pragma once

#include "algorithms/sapca/sapca_run.h"

/// The fields, value outputs, style and metadata of `sapca`.
namespace indicarta {

/// Adds them all to `result`, whose summary must begin with the verdict.
void add_sapca_outputs(AlgorithmResult& result, RunContext& context, const SapcaRun& run);

/// Returns the map of the regimes, in which doubtful units are pale. Its legend gives the numbers of units.
[[nodiscard]] report::MapPanel make_regime_panel(const SapcaRun& run);

}  // namespace indicarta
