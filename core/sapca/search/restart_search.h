#pragma once

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/sapca/search/elite_pool.h"

namespace indicarta::sapca {

/// Returns the best local optima of up to `max_round_count` rounds of restarts and recombination. It stops earlier if
/// the first restarts all agree, or once several rounds have found nothing better. No unit may be held out.
[[nodiscard]] ElitePool run_restart_search(const NodeSet& units, const EnergyParameters& parameters,
                                           int max_round_count, Seed seed, const Execution& execution);

}  // namespace indicarta::sapca
