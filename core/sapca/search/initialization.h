#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/sapca/search/labeling.h"

namespace indicarta::sapca {

/// Returns the initial labels of member `member_index` of a population. The strategy cycles with `member_index`.
[[nodiscard]] std::vector<int> make_initial_labels(int member_index, const NodeSet& nodes,
                                                   const EnergyParameters& parameters, Seed seed,
                                                   const Execution& execution);

/// Returns labels that ignore the graph: each of `units` joins the nearest, by value, of a few random units.
[[nodiscard]] std::vector<int> make_value_labels(const NodeSet& units, const EnergyParameters& parameters, Seed seed);

/// Merges groups greedily until `target_group_count` remain, and returns the labels, renumbered from 0. Each step
/// merges the group whose move into another group, with that group's fit fixed, increases the energy least.
[[nodiscard]] std::vector<int> merge_groups(Labeling labeling, int target_group_count, const Execution& execution);

}  // namespace indicarta::sapca
