#pragma once

#include <string>
#include <vector>

#include "algorithms/sapca/sapca_run.h"

/// Generated sentences that say what each regime is, and what may have produced it.
namespace indicarta {

/// Returns a paragraph on the size and position of `regime`, the indicators that lead its first component, and how its
/// weights and means differ from those of the whole layer.
[[nodiscard]] std::string describe_regime(const SapcaRun& run, int regime);

/// Returns paragraphs that name the indicators which are nearly constant over large areas or within a regime, and the
/// regimes in which imputed units are concentrated. It is empty if there are none.
[[nodiscard]] std::vector<std::string> describe_possible_artifacts(const SapcaRun& run);

}  // namespace indicarta
