#pragma once

#include <vector>

#include "core/report/map/map.h"
#include "core/report/map/outlines.h"
#include "core/report/map/rasterizer.h"

namespace indicarta::report {

/// The uncolored geometry that all maps of one layer share.
struct Basemap::Drawing {
  ShapeKind kind = ShapeKind::kPolygons;
  Index unit_count = 0;
  /// The width and height in CSS pixels of a map with one panel.
  Point size;
  /// The width in CSS pixels of points and lines.
  double stroke_width = 0;
  /// It is always present, because the size budget of a report can rule out the outlines.
  UnitRaster raster;
  /// One outline for each unit. It is empty if the layer is too large for a vector map, or is a raster.
  std::vector<Outline> outlines;
};

}  // namespace indicarta::report
