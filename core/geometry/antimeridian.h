#pragma once

#include "core/geometry/shapes.h"

namespace indicarta {

/// Makes the longitudes of each ring of `unit` continuous where they jump, as from 179 to -179 or from 359 to 1, by
/// subtracting 360 from those on the high side. Rings around a pole and boxes around the world are unchanged.
///
/// It does nothing unless `shapes` are geographic polygons.
void unwrap_rings(Shapes& shapes, Index unit);

/// Returns the bounds of `shapes`. For a geographic layer that is split at the antimeridian, or at the prime meridian
/// in the range 0 to 360, they continue eastward across that meridian, as from 170 to 190.
[[nodiscard]] Box compute_compact_bounds(const Shapes& shapes);

}  // namespace indicarta
