#include "plugin/input/geometry_reader.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <expected>
#include <numbers>
#include <span>
#include <tuple>

#include <qgsgeometryfactory.h>
#include <qgsunittypes.h>
#include <qgswkbptr.h>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/geometry/antimeridian.h"
#include "core/geometry/shapes.h"
#include "plugin/common/gdal_handles.h"
#include "plugin/common/qt_strings.h"
#include "plugin/input/crs_distortion.h"

namespace indicarta {
namespace {

constexpr Index kGeometriesPerBlock = 128;
/// The margin above 90 degrees tolerates rounding errors at the poles.
constexpr double kMaxLatitude = 90.001;
/// One full turn beyond 180 degrees admits the range 0 to 360, and layers that continue across the antimeridian.
constexpr double kMaxLongitude = 540;

/// Success, or a message for the user.
using ValidationResult = std::expected<void, std::string>;

/// Reads a count of points, rings or parts, and advances `wkb`.
int read_count(QgsConstWkbPtr& wkb) {
  int count = 0;
  wkb >> count;
  return count;
}

/// Advances `wkb` past `point_count` points, and appends them as a path if `type` has the dimension of `shapes.kind`.
void append_path(Shapes& shapes, QgsConstWkbPtr& wkb, Qgis::WkbType type, int point_count, bool is_hole = false) {
  const int stride = QgsWkbTypes::coordDimensions(type) * static_cast<int>(sizeof(double));
  const unsigned char* coordinates = wkb;
  wkb += point_count * stride;
  if (QgsWkbTypes::wkbDimensions(type) != static_cast<int>(shapes.kind)) return;
  shapes.points.resize(shapes.points.size() + point_count);
  for (Point& point : std::span(shapes.points).last(point_count)) {
    std::memcpy(&point, coordinates, sizeof(Point));
    coordinates += stride;
  }
  // WKB encodes an empty point as NaN coordinates.
  if (shapes.kind == ShapeKind::kPoints && std::isnan(shapes.points.back().x)) shapes.points.pop_back();
  shapes.end_path(is_hole);
}

/// Advances `wkb` past one geometry, and appends those of its parts that have the dimension of `shapes.kind`.
void append_geometry(Shapes& shapes, QgsConstWkbPtr& wkb) {
  const QgsConstWkbPtr geometry_start = wkb;
  const Qgis::WkbType type = wkb.readHeader();
  switch (QgsWkbTypes::flatType(type)) {
    case Qgis::WkbType::Point:
      append_path(shapes, wkb, type, 1);
      break;
    case Qgis::WkbType::LineString: {
      const int point_count = read_count(wkb);
      append_path(shapes, wkb, type, point_count);
      break;
    }
    case Qgis::WkbType::Polygon:
    case Qgis::WkbType::Triangle: {
      const int ring_count = read_count(wkb);
      for (int ring = 0; ring < ring_count; ++ring) {
        const int point_count = read_count(wkb);
        append_path(shapes, wkb, type, point_count, /*is_hole=*/ring > 0);
      }
      break;
    }
    case Qgis::WkbType::CircularString:
    case Qgis::WkbType::CompoundCurve:
    case Qgis::WkbType::CurvePolygon: {
      wkb = geometry_start;
      const std::unique_ptr<QgsAbstractGeometry> curve = QgsGeometryFactory::geomFromWkb(wkb);
      const std::unique_ptr<QgsAbstractGeometry> linearized(curve->segmentize());
      const QByteArray linearized_bytes = linearized->asWkb();
      QgsConstWkbPtr linearized_wkb(linearized_bytes);
      append_geometry(shapes, linearized_wkb);
      break;
    }
    default: {
      // The remaining types are collections.
      const int part_count = read_count(wkb);
      for (int part = 0; part < part_count; ++part) append_geometry(shapes, wkb);
    }
  }
}

/// Validates the `points` that append_geometry() extracted from a non-empty geometry.
ValidationResult validate_points(std::span<const Point> points, QgsFeatureId feature_id, bool is_geographic) {
  if (points.empty()) {
    return std::unexpected(
        tr("Feature %1 has a different geometry type from the rest of the layer. Keep only the polygons, or only the "
           "points.",
           feature_id));
  }
  for (const Point& point : points) {
    // The comparisons are false for NaN.
    const bool is_in_range = std::abs(point.x) < kMaxCoordinate && std::abs(point.y) < kMaxCoordinate;
    if (!is_in_range) {
      return std::unexpected(tr(
          "Feature %1 has the coordinates (%2, %3); their magnitude must be below %4. Repair or remove its geometry.",
          feature_id, point.x, point.y, kMaxCoordinate));
    }
    if (is_geographic && (std::abs(point.y) > kMaxLatitude || std::abs(point.x) > kMaxLongitude)) {
      return std::unexpected(
          tr("The layer's CRS is longitude and latitude, but feature %1 has the coordinates (%2, %3). Assign the layer "
             "its true CRS.",
             feature_id, point.x, point.y));
    }
  }
  return {};
}

/// Removes the points and paths that were appended after the last complete unit.
void discard_incomplete_unit(Shapes& shapes) {
  const Index path_count = shapes.unit_offsets.back();
  shapes.is_hole.resize(path_count);
  shapes.path_offsets.resize(path_count + 1);
  shapes.points.resize(shapes.path_offsets.back());
}

/// Appends `feature`, whose geometry starts at `wkb`, as one unit. If the validation fails, the unit has no points.
ValidationResult append_unit(Shapes& shapes, const StoredFeature& feature, QgsConstWkbPtr wkb) {
  ValidationResult validation;
  if (feature.has_coordinates()) {
    const std::size_t first_point = shapes.points.size();
    append_geometry(shapes, wkb);
    validation = validate_points(std::span(shapes.points).subspan(first_point), feature.id, shapes.geographic);
    if (!validation) discard_incomplete_unit(shapes);
  }
  shapes.end_unit();
  unwrap_rings(shapes, shapes.get_unit_count() - 1);
  return validation;
}

/// Returns the kind with the highest dimension among `features`, which must not be empty.
ShapeKind find_shape_kind(const std::vector<StoredFeature>& features) {
  static_assert(static_cast<int>(ShapeKind::kPolygons) == 2, "each ShapeKind must equal its dimension");
  const int max_dimension = std::ranges::max_element(features, {}, &StoredFeature::dimension)->dimension;
  return static_cast<ShapeKind>(std::max(0, max_dimension));
}

/// QGIS reports degrees as the unit of every geographic CRS, although some, such as NTF (Paris), use grads.
void validate_angular_unit(const QgsCoordinateReferenceSystem& crs) {
  if (!crs.isGeographic()) return;
  const QByteArray wkt = crs.toWkt(Qgis::CrsWktVariant::PreferredGdal).toUtf8();
  const SpatialReferencePtr spatial_reference(OSRNewSpatialReference(wkt.constData()));
  if (!spatial_reference) return;
  // WKT stores the size of the unit in radians with a limited number of digits.
  constexpr double kRelativeTolerance = 1e-6;
  const double degrees_per_unit = OSRGetAngularUnits(spatial_reference.get(), nullptr) * 180 / std::numbers::pi;
  if (std::abs(degrees_per_unit - 1) < kRelativeTolerance) return;
  throw InputError(tr("The layer's CRS gives longitude and latitude in another unit than degrees. Reproject it."));
}

/// Distances in a geographic CRS are great-circle distances in meters.
std::string get_distance_unit_name(const QgsCoordinateReferenceSystem& crs) {
  if (crs.isGeographic() || crs.mapUnits() == Qgis::DistanceUnit::Meters) return tr("meters");
  if (crs.mapUnits() == Qgis::DistanceUnit::Unknown) return tr("layer units");
  return from_qt(QgsUnitTypes::toString(crs.mapUnits()));
}

std::optional<double> get_meters_per_unit(const QgsCoordinateReferenceSystem& crs) {
  if (crs.isGeographic()) return 1;
  if (crs.mapUnits() == Qgis::DistanceUnit::Unknown) return std::nullopt;
  return QgsUnitTypes::fromUnitToUnitFactor(crs.mapUnits(), Qgis::DistanceUnit::Meters);
}

Sites compute_sites(const std::vector<StoredFeature>& features, bool is_geographic, const Execution& execution) {
  const Shapes empty_shapes{.kind = find_shape_kind(features), .geographic = is_geographic};
  if (empty_shapes.kind == ShapeKind::kLines) {
    throw InputError(tr("INPUT contains lines, but this method needs polygons or points. Use the lines' centroids."));
  }
  Sites sites{.points = std::vector<Point>(features.size()), .geographic = is_geographic};
  std::vector<Shapes> worker_buffers(execution.get_thread_count());
  execution.parallel_for_blocks(std::ssize(features), kGeometriesPerBlock, [&](Index begin, Index end, int worker) {
    // The buffer is moved to the stack to avoid false sharing. The copy assignment clears it and keeps its capacity.
    Shapes shapes = std::move(worker_buffers[worker]);
    shapes = empty_shapes;
    for (Index row = begin; row < end; ++row) {
      const ValidationResult validation = append_unit(shapes, features[row], QgsConstWkbPtr(features[row].wkb));
      if (!validation) throw InputError(validation.error());
    }
    const Sites centroids = compute_centroids(shapes);
    for (Index row = begin; row < end; ++row) {
      sites.points[row] = features[row].has_coordinates() ? centroids.points[row - begin] : Point{kMissing, kMissing};
    }
    worker_buffers[worker] = std::move(shapes);
  });
  return sites;
}

/// Converts the sites of `table` to longitude and latitude if `crs` distorts the distances between them.
void correct_crs_distortion(RunContext& context, const QgsCoordinateReferenceSystem& crs, RawTable& table) {
  std::optional<CrsDistortion> distortion = find_crs_distortion(crs, table.sites.points);
  if (!distortion) return;
  std::vector<Point> points = table.sites.points;
  distortion->transform.convert_to_sites(points);
  const auto is_missing = [](Point point) { return std::isnan(point.x); };
  if (std::ranges::count_if(points, is_missing) > std::ranges::count_if(table.sites.points, is_missing)) {
    context.log_warning(
        tr("The layer's CRS distorts distances by %1, but some features are outside its projection, so distances are "
           "in map units. Check that the layer has its true CRS.",
           format_percent(distortion->scale_error)));
    return;
  }
  context.log_info(
      tr("The layer's CRS distorts distances by %1 or more at a tenth of the features, so distances between features "
         "are measured on the ground, in meters.",
         format_percent(distortion->scale_error)));
  table.sites = {.points = std::move(points), .geographic = true};
  table.site_transform = std::move(distortion->transform);
  table.distance_unit = tr("meters");
}

}  // namespace

void read_sites(RunContext& context, const std::vector<StoredFeature>& features,
                const QgsCoordinateReferenceSystem& crs, RawTable& table) {
  validate_angular_unit(crs);
  if (!crs.isValid()) {
    context.log_warning(
        tr("The layer has no CRS, so its coordinates are treated as planar. If they are longitude and latitude, assign "
           "it a CRS: distances are distorted otherwise."));
  }
  table.sites = compute_sites(features, crs.isGeographic(), context.get_execution().without_progress());
  table.distance_unit = get_distance_unit_name(crs);
  table.meters_per_unit = get_meters_per_unit(crs);
  correct_crs_distortion(context, crs, table);
}

Shapes read_shapes(const std::vector<StoredFeature>& features, const std::vector<int>& rows,
                   const QgsCoordinateReferenceSystem& crs, const Execution& execution) {
  if (rows.empty()) return {};
  Shapes shapes{.kind = find_shape_kind(features), .geographic = crs.isGeographic()};
  std::size_t wkb_bytes = 0;
  for (const StoredFeature& feature : features) wkb_bytes += feature.wkb.size();
  if (2 * rows.size() < features.size()) wkb_bytes = wkb_bytes / features.size() * rows.size();
  shapes.points.reserve(wkb_bytes / sizeof(Point));
  shapes.unit_offsets.reserve(rows.size() + 1);
  shapes.path_offsets.reserve(rows.size() + 1);
  std::vector<QgsConstWkbPtr> wkb_pointers;
  for (Index begin = 0; begin < std::ssize(rows); begin += kGeometriesPerBlock) {
    execution.throw_if_cancelled();
    const auto block = std::span(rows).subspan(begin, std::min(kGeometriesPerBlock, std::ssize(rows) - begin));
    // The pointers are gathered in a separate loop, so that the cache misses overlap.
    wkb_pointers.clear();
    for (const int row : block) wkb_pointers.emplace_back(features[row].wkb);
    for (std::size_t i = 0; i < block.size(); ++i) {
      // Invalid geometry is an error only for spatial methods, for which read_sites() has already reported it.
      std::ignore = append_unit(shapes, features[block[i]], wkb_pointers[i]);
    }
  }
  return shapes;
}

}  // namespace indicarta
