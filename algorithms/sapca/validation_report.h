#pragma once

#include <string>

#include "algorithms/common/map_builder.h"
#include "algorithms/sapca/sapca_run.h"

/// Describes the evidence for SA-PCA's verdict.
namespace indicarta {

/// Returns a sentence that counts the doubtful units.
[[nodiscard]] std::string describe_doubtful_units(const RegimeValidation& validation);

/// Returns the section with the test of the loadings and, for several regimes, the explained variances, the stability
/// and the map of regime_p.
[[nodiscard]] report::Section make_evidence_section(const SapcaRun& run, const MapBuilder& map_builder);

}  // namespace indicarta
