#pragma once

#include <QByteArray>

#include <qgsfeature.h>
#include <qgsgeometry.h>

namespace indicarta {

/// The compact form in which a feature is kept between reading and writing. It needs two heap allocations, whereas a
/// QgsFeature with a small polygon needs seven, and twice the memory.
struct StoredFeature {
  QgsFeatureId id = 0;
  QgsAttributes attributes;
  /// The geometry as well-known binary in native byte order. It is empty for a null geometry.
  QByteArray wkb;
  Qgis::WkbType geometry_type = Qgis::WkbType::NoGeometry;
  /// The topological dimension: 0 for points, 1 for lines, 2 for polygons, and -1 for a null or empty geometry.
  int dimension = -1;

  /// Returns false for both a null and an empty geometry.
  [[nodiscard]] bool has_coordinates() const { return dimension >= 0; }

  void set_geometry(const QgsAbstractGeometry& geometry) {
    wkb = geometry.asWkb();
    geometry_type = geometry.wkbType();
    dimension = geometry.isEmpty() ? -1 : geometry.dimension();
  }

  [[nodiscard]] QgsGeometry parse_geometry() const {
    QgsGeometry geometry;
    if (!wkb.isEmpty()) geometry.fromWkb(wkb);
    return geometry;
  }
};

}  // namespace indicarta
