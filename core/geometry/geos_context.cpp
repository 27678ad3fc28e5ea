#include "core/geometry/geos_context.h"

#include <stdexcept>

namespace indicarta {
namespace {

/// Gives up the ownership of `geometries`, for a GEOS function that takes it.
std::vector<GEOSGeometry*> release_geometries(std::span<GeosGeometry> geometries) {
  std::vector<GEOSGeometry*> pointers;
  pointers.reserve(geometries.size());
  for (GeosGeometry& geometry : geometries) pointers.push_back(geometry.release());
  return pointers;
}

}  // namespace

GeosContext::GeosContext() : handle_(GEOS_init_r()) {
  const auto store_message = [](const char* message, void* target) { *static_cast<std::string*>(target) = message; };
  GEOSContext_setErrorMessageHandler_r(handle_, store_message, &last_error_);
}

GeosContext::~GeosContext() { GEOS_finish_r(handle_); }

void GeosContext::throw_last_error() const { throw std::runtime_error("GEOS: " + last_error_); }

GeosGeometry GeosContext::make_line_string(std::span<const Point> points) const {
  return take_ownership(GEOSGeom_createLineString_r(handle_, make_coordinate_sequence(points)));
}

GeosGeometry GeosContext::make_linear_ring(std::span<const Point> points) const {
  return take_ownership(GEOSGeom_createLinearRing_r(handle_, make_coordinate_sequence(points)));
}

GeosGeometry GeosContext::make_point(Point point) const {
  return take_ownership(GEOSGeom_createPointFromXY_r(handle_, point.x, point.y));
}

GeosGeometry GeosContext::make_multi_line_string(std::vector<GeosGeometry> lines) const {
  if (lines.size() == 1) return std::move(lines.front());
  return make_collection(GEOS_MULTILINESTRING, lines);
}

GeosGeometry GeosContext::make_polygon(std::vector<GeosGeometry> rings) const {
  std::vector<GEOSGeometry*> pointers = release_geometries(rings);
  const auto hole_count = static_cast<unsigned>(pointers.size() - 1);
  return take_ownership(GEOSGeom_createPolygon_r(handle_, pointers.front(), pointers.data() + 1, hole_count));
}

GeosGeometry GeosContext::make_multi_polygon(std::vector<GeosGeometry> polygons) const {
  return make_collection(GEOS_MULTIPOLYGON, polygons);
}

GeosGeometry GeosContext::make_collection(GEOSGeomTypes type, std::span<GeosGeometry> parts) const {
  std::vector<GEOSGeometry*> pointers = release_geometries(parts);
  const auto part_count = static_cast<unsigned>(pointers.size());
  return take_ownership(GEOSGeom_createCollection_r(handle_, type, pointers.data(), part_count));
}

GEOSCoordSequence* GeosContext::make_coordinate_sequence(std::span<const Point> points) const {
  static_assert(sizeof(Point) == 2 * sizeof(double), "GEOS reads the points as interleaved x and y.");
  GEOSCoordSequence* sequence =
      GEOSCoordSeq_copyFromBuffer_r(handle_, reinterpret_cast<const double*>(points.data()),
                                    static_cast<unsigned>(points.size()), /*hasZ=*/0, /*hasM=*/0);
  if (sequence == nullptr) throw_last_error();
  return sequence;
}

}  // namespace indicarta
