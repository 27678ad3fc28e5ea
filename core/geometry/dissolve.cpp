#include "core/geometry/dissolve.h"

#include <array>
#include <cmath>

#include "core/geometry/geos_context.h"
#include "core/geometry/shape_selection.h"

namespace indicarta {
namespace {

/// GEOS cannot be cancelled within a union, so a larger group is dissolved in chunks of this many units first.
constexpr Index kDissolveChunkSize = 256;
/// Two sums of the same areas differ by less than this proportion.
constexpr double kAreaTolerance = 1e-10;

/// Returns the polygons of `units` as a MultiPolygon, which may be invalid.
GeosGeometry collect_polygons(const GeosContext& geos, const Shapes& shapes, std::span<const int> units) {
  constexpr Index kMinRingSize = 4;
  std::vector<GeosGeometry> polygons;
  for (const int unit : units) {
    const Index end_path = shapes.unit_offsets[unit + 1];
    for (Index path = shapes.unit_offsets[unit]; path < end_path; ++path) {
      if (shapes.is_hole[path] || std::ssize(shapes.get_path(path)) < kMinRingSize) continue;
      std::vector<GeosGeometry> rings;
      rings.push_back(geos.make_linear_ring(shapes.get_path(path)));
      for (Index hole = path + 1; hole < end_path && shapes.is_hole[hole]; ++hole) {
        if (std::ssize(shapes.get_path(hole)) >= kMinRingSize)
          rings.push_back(geos.make_linear_ring(shapes.get_path(hole)));
      }
      polygons.push_back(geos.make_polygon(std::move(rings)));
    }
  }
  return geos.make_multi_polygon(std::move(polygons));
}

double compute_area(const GeosContext& geos, const GeosGeometry& geometry) {
  double area = 0;
  if (GEOSArea_r(geos.get_handle(), geometry.get(), &area) == 0) geos.throw_last_error();
  return area;
}

GeosGeometry unite_polygons(const GeosContext& geos, const GeosGeometry& polygons) {
  const GEOSContextHandle_t handle = geos.get_handle();
  // The coverage union is many times faster than an overlay, but it is correct only if neighbors share their vertices
  // and do not overlap. Otherwise it fails, or its result is invalid or has another area.
  GeosGeometry coverage(GEOSCoverageUnion_r(handle, polygons.get()), {handle});
  const double area = compute_area(geos, polygons);
  if (coverage && GEOSisValid_r(handle, coverage.get()) == 1 &&
      std::abs(compute_area(geos, coverage) - area) <= kAreaTolerance * area) {
    return coverage;
  }
  // The structure method repairs each polygon, and then unites them.
  const GeosPointer<GEOSMakeValidParams> parameters = geos.take_ownership(GEOSMakeValidParams_create_r(handle));
  GEOSMakeValidParams_setMethod_r(handle, parameters.get(), GEOS_MAKE_VALID_STRUCTURE);
  GEOSMakeValidParams_setKeepCollapsed_r(handle, parameters.get(), 0);
  return geos.take_ownership(GEOSMakeValidWithParams_r(handle, polygons.get(), parameters.get()));
}

void append_ring(const GeosContext& geos, const GEOSGeometry* ring, bool is_hole, Shapes& shapes) {
  const int point_count = GEOSGeomGetNumPoints_r(geos.get_handle(), ring);
  if (point_count <= 0) return;
  shapes.points.resize(shapes.points.size() + point_count);
  GEOSCoordSeq_copyToBuffer_r(geos.get_handle(), GEOSGeom_getCoordSeq_r(geos.get_handle(), ring),
                              reinterpret_cast<double*>(std::span(shapes.points).last(point_count).data()),
                              /*hasZ=*/0, /*hasM=*/0);
  shapes.end_path(is_hole);
}

/// Returns the union of `units` as the only unit of the result.
Shapes dissolve_units(const GeosContext& geos, const Shapes& shapes, std::span<const int> units) {
  Shapes result{.kind = shapes.kind, .geographic = shapes.geographic};
  if (shapes.kind != ShapeKind::kPolygons) {
    append_shapes(result, shapes, units);
    result.unit_offsets = {0, std::ssize(result.is_hole)};
    return result;
  }
  const GEOSContextHandle_t handle = geos.get_handle();
  const GeosGeometry dissolved = unite_polygons(geos, collect_polygons(geos, shapes, units));
  for (int part = 0; part < GEOSGetNumGeometries_r(handle, dissolved.get()); ++part) {
    const GEOSGeometry* polygon = GEOSGetGeometryN_r(handle, dissolved.get(), part);
    if (GEOSGeomTypeId_r(handle, polygon) != GEOS_POLYGON) continue;
    append_ring(geos, GEOSGetExteriorRing_r(handle, polygon), /*is_hole=*/false, result);
    for (int hole = 0; hole < GEOSGetNumInteriorRings_r(handle, polygon); ++hole) {
      append_ring(geos, GEOSGetInteriorRingN_r(handle, polygon, hole), /*is_hole=*/true, result);
    }
  }
  result.end_unit();
  return result;
}

}  // namespace

Shapes dissolve_shapes(const Shapes& shapes, const std::vector<std::vector<int>>& groups, const Execution& execution) {
  std::vector<std::span<const int>> chunks;
  std::vector<std::vector<int>> chunk_groups(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    std::span<const int> remaining = groups[group];
    do {
      chunk_groups[group].push_back(static_cast<int>(chunks.size()));
      chunks.push_back(remaining.first(std::min(kDissolveChunkSize, std::ssize(remaining))));
      remaining = remaining.subspan(chunks.back().size());
    } while (!remaining.empty());
  }

  std::vector<Shapes> unions(chunks.size());
  const std::vector<GeosContext> contexts(execution.get_thread_count());
  execution.parallel_for(std::ssize(chunks), [&](Index chunk, int worker) {
    unions[chunk] = dissolve_units(contexts[worker], shapes, chunks[chunk]);
  });
  Shapes result{.kind = shapes.kind, .geographic = shapes.geographic};
  for (const Shapes& chunk_union : unions) append_shapes(result, chunk_union, std::array{0});
  return chunks.size() == groups.size() ? result : dissolve_shapes(result, chunk_groups, execution.without_progress());
}

}  // namespace indicarta
