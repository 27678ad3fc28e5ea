#pragma once

#include <memory>

#include <qgsabstractgeometry.h>

#include "core/geometry/shapes.h"

namespace indicarta {

/// Returns MultiPoint, LineString or MultiPolygon.
[[nodiscard]] Qgis::WkbType get_wkb_type(ShapeKind kind);
/// Returns `unit` as a geometry of that type. A line must have one path.
[[nodiscard]] std::unique_ptr<QgsAbstractGeometry> make_geometry(const Shapes& shapes, Index unit);

}  // namespace indicarta
