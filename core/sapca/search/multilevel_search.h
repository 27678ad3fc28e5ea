#pragma once

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/sapca/search/elite_pool.h"

namespace indicarta::sapca {

/// Returns the best local optima that a memetic algorithm finds. For many units it runs mostly on blocks. Its maximum
/// length is proportional to `effort`. No unit may be held out. See docs/sapca-method.md.
[[nodiscard]] ElitePool run_multilevel_search(const NodeSet& units, const EnergyParameters& parameters, double effort,
                                              Seed seed, const Execution& execution);

}  // namespace indicarta::sapca
