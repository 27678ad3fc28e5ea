#include "core/neighbors/contiguity.h"

#include <cmath>
#include <numbers>
#include <tuple>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/geometry/sites.h"
#include "core/neighbors/contiguity/passes.h"
#include "core/neighbors/neighbor_error_code.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

constexpr double kMetersPerDegree = Sites::kEarthRadius * std::numbers::pi / 180;

/// Returns the side of a square of the median area, in the units of y.
double compute_unit_size(const Shapes& polygons, const Execution& execution) {
  if (polygons.get_unit_count() == 0) return 0;
  std::vector<double> areas(polygons.get_unit_count());
  execution.parallel_for_blocks(polygons.get_unit_count(), 1024, [&](Index begin, Index end, int) {
    for (Index unit = begin; unit < end; ++unit) {
      double area = 0;
      for (Index path = polygons.unit_offsets[unit]; path < polygons.unit_offsets[unit + 1]; ++path) {
        const RingMoments ring = compute_ring_moments(polygons.get_path(path));
        const double x_scale = contiguity::compute_x_scale(ring.centroid.y, polygons.geographic);
        area += (polygons.is_hole[path] ? -1 : 1) * ring.area * x_scale;
      }
      areas[unit] = area > 0 ? area : 0;
    }
  });
  return std::sqrt(compute_quantile(areas, 0.5));
}

std::vector<contiguity::PolygonPart> split_into_parts(const Shapes& polygons) {
  std::vector<contiguity::PolygonPart> parts;
  parts.reserve(polygons.get_unit_count());
  for (int unit = 0; unit < polygons.get_unit_count(); ++unit) {
    for (Index path = polygons.unit_offsets[unit]; path < polygons.unit_offsets[unit + 1]; ++path) {
      if (!polygons.is_hole[path] || path == polygons.unit_offsets[unit]) {
        parts.push_back({.unit = unit, .first_path = path});
      }
      contiguity::PolygonPart& part = parts.back();
      part.end_path = path + 1;
      part.point_count += std::ssize(polygons.get_path(path));
      part.box.expand_to_include(compute_bounds(polygons.get_path(path)));
      validate_coordinate_range(part.box);
    }
  }
  return parts;
}

}  // namespace

auto contiguity::IndexedLayer::find_smaller_candidates(const PolygonPart& part, const GeosContext& geos) const
    -> std::vector<Candidate<PolygonPart>> {
  const auto get_order_key = [](const PolygonPart& item) {
    return std::tie(item.point_count, item.box.low, item.box.high, item.unit);
  };
  auto candidates = parts.find_candidates(part.box, geos);
  std::erase_if(candidates, [&](const auto& other) {
    return other.item->unit == part.unit || get_order_key(part) < get_order_key(*other.item);
  });
  return candidates;
}

ContiguityResult build_contiguity_graph(const Shapes& polygons, const ContiguityOptions& options,
                                        const Execution& execution) {
  if (options.tolerance && !(*options.tolerance >= 0 && std::isfinite(*options.tolerance))) {
    throw InputError(NeighborErrorCode::kInvalidTolerance,
                     tr("The gap tolerance must be a finite distance of 0 or more; got %1.", *options.tolerance));
  }
  const double y_unit_length = polygons.geographic ? kMetersPerDegree : 1;
  const contiguity::ToleranceRule tolerance_rule{
      .unit_size = compute_unit_size(polygons, execution.with_progress_range(0, 0.05)),
      .unit_count = polygons.get_unit_count()};
  // No two points are further apart than this limit, which keeps the search windows finite.
  const auto requested_tolerance = options.tolerance.transform(
      [&](double tolerance) { return std::min(tolerance / y_unit_length, 3 * kMaxCoordinate); });

  const contiguity::IndexedLayer layer{polygons, options.rule, {split_into_parts(polygons), polygons.geographic}};
  contiguity::LinkCollector links(polygons, execution.get_thread_count());
  const auto matches = link_shared_vertices(layer, links, execution.with_progress_range(0.05, 0.4));
  auto unshared_lines = link_collinear_segments(layer, matches, links, execution.with_progress_range(0.4, 0.6));
  const double y_tolerance = link_across_gaps(layer, std::move(unshared_lines), requested_tolerance, tolerance_rule,
                                              links, execution.with_progress_range(0.6, 0.8));
  // A tolerance as wide as the polygons must not turn real overlaps into corners.
  const double max_corner_size = std::min(y_tolerance, tolerance_rule.get_max_tolerance());
  link_intersecting_parts(layer, matches, max_corner_size, links, execution.with_progress_range(0.8, 1));
  return {.graph = links.release_graph(), .tolerance = options.tolerance.value_or(y_unit_length * y_tolerance)};
}

}  // namespace indicarta
