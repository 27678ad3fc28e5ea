#pragma once

#include "core/geometry/sites.h"
#include "core/regions/node_graph.h"

namespace indicarta::regions {

/// Sets to 0 the link count of each edge of `units` that is a corner contact, and so adds nothing to a boundary.
///
/// Where four units meet in a point, all six pairs are linked. A link is taken for one of the two diagonals if its ends
/// have exactly two common neighbors, these are linked, and the two links are together longer than either other pair of
/// opposite links. The edges of each unit must be in ascending order.
void discount_corner_contacts(NodeGraph& units, const Sites& sites, const Execution& execution);

}  // namespace indicarta::regions
