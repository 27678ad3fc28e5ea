#include "core/report/map/outlines.h"

#include <algorithm>
#include <cmath>

#include "core/geometry/geos_context.h"

namespace indicarta::report {
namespace {

/// The maximum distance in pixels between a path and its simplification.
constexpr double kSimplificationTolerance = 0.3;
/// The Douglas-Peucker algorithm takes quadratic time in the worst case, so it is applied to sections of a path that
/// have at most this many segments.
constexpr Index kMaxSectionLength = 512;

/// Appends the vertices of `section` that the Douglas-Peucker algorithm keeps, except the first, to `output`.
void append_simplified_section(const GeosContext& geos, std::span<const Point> section, std::vector<Point>& output) {
  const GEOSContextHandle_t handle = geos.get_handle();
  const GeosGeometry line = geos.make_line_string(section);
  const GeosGeometry simplified = geos.take_ownership(GEOSSimplify_r(handle, line.get(), kSimplificationTolerance));
  const GEOSCoordSequence* vertices = GEOSGeom_getCoordSeq_r(handle, simplified.get());
  unsigned vertex_count = 0;
  if (vertices == nullptr || GEOSCoordSeq_getSize_r(handle, vertices, &vertex_count) == 0) geos.throw_last_error();
  for (unsigned i = 1; i < vertex_count; ++i) {
    Point& vertex = output.emplace_back();
    if (GEOSCoordSeq_getXY_r(handle, vertices, i, &vertex.x, &vertex.y) == 0) geos.throw_last_error();
  }
}

/// Simplifies `path` with the Douglas-Peucker algorithm. Both ends are kept, so a ring stays closed.
std::vector<Point> simplify_path(const GeosContext& geos, std::span<const Point> path) {
  const Index segment_count = std::ssize(path) - 1;
  std::vector<Point> simplified = {path[0]};
  for (Index first = 0; first < segment_count; first += kMaxSectionLength) {
    const Index section_length = std::min(kMaxSectionLength, segment_count - first);
    append_simplified_section(geos, path.subspan(first, section_length + 1), simplified);
  }
  return simplified;
}

/// Returns compact SVG path data for the polyline through `points`, or for a dot if there is one point. The first
/// point is absolute, and each later one is relative to its predecessor.
std::string format_path_data(std::span<const Point> points) {
  std::string data = "M";
  const auto append_coordinate = [&data](double pixels, long& previous) {
    const long current = std::lround(pixels * Outline::kUnitsPerPixel);
    const long delta = current - previous;
    // A command letter or a minus sign already separates two numbers.
    const bool is_after_digit = data.back() >= '0' && data.back() <= '9';
    if (is_after_digit && delta >= 0) data += ' ';
    data += std::to_string(delta);
    previous = current;
  };
  long previous_x = 0;
  long previous_y = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i == 1) data += 'l';
    append_coordinate(points[i].x, previous_x);
    append_coordinate(points[i].y, previous_y);
  }
  if (points.size() == 1) data += "h0";
  return data;
}

/// Returns the path data of the simplified `ring`, or an empty string if it collapses to a point.
std::string format_ring(const GeosContext& geos, std::span<const Point> ring, bool is_hole) {
  std::vector<Point> simplified = simplify_path(geos, ring);
  if (simplified.size() <= 2) return {};
  if (compute_ring_moments(simplified).is_clockwise != is_hole) std::ranges::reverse(simplified);
  // The command `z` replaces the closing vertex.
  simplified.pop_back();
  return format_path_data(simplified) + 'z';
}

Outline make_outline(const GeosContext& geos, const Shapes& block, Index unit, int size_class) {
  Outline outline{.size_class = size_class, .is_subpixel = block.kind == ShapeKind::kPolygons && size_class == 0};
  for (Index path = block.unit_offsets[unit]; path < block.unit_offsets[unit + 1]; ++path) {
    const auto points = block.get_path(path);
    if (outline.is_subpixel) {
      outline.path_data += format_path_data(points.first(1));
    } else if (block.kind == ShapeKind::kPolygons) {
      outline.path_data += format_ring(geos, points, block.is_hole[path]);
    } else if (block.kind == ShapeKind::kLines) {
      outline.path_data += format_path_data(simplify_path(geos, points));
    } else {
      for (const Point& point : points) outline.path_data += format_path_data({&point, 1});
    }
  }
  return outline;
}

}  // namespace

std::vector<Outline> make_outlines(const ProjectedLayer& layer, Index max_bytes) {
  const GeosContext geos;
  std::vector<Outline> outlines;
  Index byte_count = 0;
  for (const Shapes& block : layer.blocks) {
    for (Index unit = 0; unit < block.get_unit_count(); ++unit) {
      const int size_class = layer.size_classes[outlines.size()];
      outlines.push_back(make_outline(geos, block, unit, size_class));
      byte_count += std::ssize(outlines.back().path_data);
      if (byte_count > max_bytes) return {};
    }
  }
  return outlines;
}

}  // namespace indicarta::report
