#pragma once

#include <utility>
#include <vector>

#include "core/base/execution.h"
#include "core/base/partition.h"
#include "core/geometry/sites.h"

namespace indicarta {

/// Returns the minimum spanning tree over `components`, in which two components are joined by their closest pair of
/// sites. Every unit must have a label. With c non-empty components the result has c - 1 pairs of units.
///
/// Each pair has its lower unit first. The pairs are in ascending order of length, and ties are broken by the lower and
/// then the higher unit, so the tree is unique. It is found by Boruvka's algorithm on a k-d tree, in about
/// O(n log n log c) time.
[[nodiscard]] std::vector<std::pair<int, int>> find_component_links(const Sites& sites, const Partition& components,
                                                                    const Execution& execution = {});

}  // namespace indicarta
