#include "plugin/output/shape_conversion.h"

#include <qgslinestring.h>
#include <qgsmultipoint.h>
#include <qgsmultipolygon.h>
#include <qgspolygon.h>

namespace indicarta {
namespace {

std::unique_ptr<QgsLineString> make_line_string(std::span<const Point> points) {
  QVector<double> x;
  QVector<double> y;
  x.reserve(std::ssize(points));
  y.reserve(std::ssize(points));
  for (const Point point : points) {
    x.push_back(point.x);
    y.push_back(point.y);
  }
  return std::make_unique<QgsLineString>(x, y);
}

}  // namespace

Qgis::WkbType get_wkb_type(ShapeKind kind) {
  if (kind == ShapeKind::kPolygons) return Qgis::WkbType::MultiPolygon;
  return kind == ShapeKind::kLines ? Qgis::WkbType::LineString : Qgis::WkbType::MultiPoint;
}

std::unique_ptr<QgsAbstractGeometry> make_geometry(const Shapes& shapes, Index unit) {
  if (shapes.kind == ShapeKind::kLines) return make_line_string(shapes.get_unit_points(unit));
  if (shapes.kind == ShapeKind::kPoints) {
    auto points = std::make_unique<QgsMultiPoint>();
    for (const Point point : shapes.get_unit_points(unit)) points->addGeometry(new QgsPoint(point.x, point.y));
    return points;
  }
  auto polygons = std::make_unique<QgsMultiPolygon>();
  const Index end_path = shapes.unit_offsets[unit + 1];
  for (Index path = shapes.unit_offsets[unit]; path < end_path;) {
    auto polygon = std::make_unique<QgsPolygon>();
    polygon->setExteriorRing(make_line_string(shapes.get_path(path)).release());
    for (++path; path < end_path && shapes.is_hole[path]; ++path) {
      polygon->addInteriorRing(make_line_string(shapes.get_path(path)).release());
    }
    polygons->addGeometry(polygon.release());
  }
  return polygons;
}

}  // namespace indicarta
