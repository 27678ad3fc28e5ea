#pragma once

#include <cstdint>
#include <vector>

#include "core/base/execution.h"
#include "core/geometry/shapes.h"

namespace indicarta::report {

/// A layer in page coordinates (CSS pixels from the top left), without the vertices that are too close to be visible.
struct ProjectedLayer {
  static constexpr Index kUnitsPerBlock = 2048;

  /// The units in their original order. Each block but the last holds kUnitsPerBlock units.
  std::vector<Shapes> blocks;
  /// For each unit, the bit width of the extent of its largest path in whole pixels, so 0 means less than a pixel.
  /// Units are drawn in descending order of size class, so that large ones do not cover small ones.
  std::vector<std::uint8_t> size_classes;
  /// The total area of the bounding boxes of all paths, divided by the area of the map.
  double overdraw = 0;
  /// The width and height of the map.
  Point size;
};

/// Returns the size in whole pixels of the largest map that has the aspect ratio `width` : `height`.
[[nodiscard]] Point fit_map_size(double width, double height);

/// Returns the length of a degree of longitude relative to one of latitude, at the central latitude of `extent`. It is
/// at least 0.1, so that a polar layer does not collapse to a line.
[[nodiscard]] double compute_longitude_scale(const Box& extent);

/// Projects `shapes`, which must have at least one point, onto the page.
///
/// Geographic coordinates get an equirectangular projection whose standard parallel is the layer's central latitude.
/// A layer that crosses the antimeridian stays in one piece.
[[nodiscard]] ProjectedLayer project_layer(const Shapes& shapes, const Execution& execution);

}  // namespace indicarta::report
