#pragma once

#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/base/partition.h"
#include "core/geometry/shapes.h"

/// Detection of units that coincide with others, or cover them.
namespace indicarta {

/// The properties by which units are compared, in the layer's coordinates.
struct Footprint {
  /// It is empty if the unit has no points.
  Box box;
  /// The area centroid, or the center of `box` if `area` is 0.
  Point center;
  double area = 0;
};

[[nodiscard]] std::vector<Footprint> compute_footprints(const Shapes& shapes);

/// Groups the units whose bounds, centers and areas agree within `tolerance`. That is a proportion of a polygon's size,
/// or of the mean spacing for points. Takes linear time; the units should be in a spatially coherent order.
[[nodiscard]] Partition group_coincident_units(std::span<const Footprint> footprints, double tolerance);

/// Returns the polygons that are aggregates of others, as a province is of its municipalities, in descending order of
/// area. A layer whose polygons overlap arbitrarily, as buffers do, has none. Takes O(n log n) time.
[[nodiscard]] std::vector<int> find_covering_units(const Shapes& shapes, std::span<const Footprint> footprints,
                                                   const Execution& execution = {});

}  // namespace indicarta
