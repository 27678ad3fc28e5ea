#pragma once

#include "core/base/random.h"
#include "core/regions/node_graph.h"

namespace indicarta::regions {

/// Returns connected regions that each reach `min_weight`: at least `target_count` of them, or else as many as the
/// search finds. Every connected component of `graph` must reach `min_weight`, which must be positive.
///
/// The result does not depend on `graph.means`.
[[nodiscard]] Partition pack_regions(const NodeGraph& graph, Weight min_weight, int target_count, double effort,
                                     Seed seed, const Execution& execution);

}  // namespace indicarta::regions
