#pragma once

#include <string>
#include <vector>

#include "core/report/map/projection.h"

namespace indicarta::report {

/// The simplified geometry of one unit, for a vector map.
struct Outline {
  /// The coordinates in `path_data` are integers at this scale.
  static constexpr double kUnitsPerPixel = 4;

  /// SVG path data. Shells and holes have opposite orientations, as the nonzero fill rule requires.
  std::string path_data;
  /// See ProjectedLayer::size_classes.
  int size_class = 0;
  /// Whether the unit is a polygon smaller than a pixel. If so, `path_data` holds a dot for each of its rings.
  bool is_subpixel = false;
};

/// Returns the outline of each unit of `layer`, or an empty vector if their path data would exceed `max_bytes`.
[[nodiscard]] std::vector<Outline> make_outlines(const ProjectedLayer& layer, Index max_bytes);

}  // namespace indicarta::report
