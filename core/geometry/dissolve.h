#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/geometry/shapes.h"

namespace indicarta {

/// Returns one unit for each of `groups`: the union of the units of `shapes` that the group lists.
///
/// The polygons of the result are valid, also if those of `shapes` overlap or are invalid. Gaps between them remain,
/// and parts without area are dropped. Points and lines are only collected. It is fastest if consecutive units of a
/// group are close to each other.
[[nodiscard]] Shapes dissolve_shapes(const Shapes& shapes, const std::vector<std::vector<int>>& groups,
                                     const Execution& execution = {});

}  // namespace indicarta
