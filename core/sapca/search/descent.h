#pragma once

#include "core/base/execution.h"
#include "core/sapca/search/alpha_expansion.h"
#include "core/sapca/search/labeling.h"

namespace indicarta::sapca {

/// The `relative_tolerance` for labelings that are only ranked against each other. It is an empirical compromise
/// between the accuracy of that ranking and the number of labelings that a search can afford.
inline constexpr double kRankingTolerance = 1e-3;

/// Minimizes the energy by block coordinate descent. Each round makes one α-expansion for each label with the fits
/// fixed, and then refits the groups. It stops when a round decreases the energy by at most `relative_tolerance` of it.
///
/// Groups that start below the minimum size are grown first, and no move takes a group below that size.
void run_descent(Labeling& labeling, double relative_tolerance, const Execution& execution,
                 int tile_size = kDefaultTileSize);

}  // namespace indicarta::sapca
