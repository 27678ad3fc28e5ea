#include "core/geometry/shapes.h"

#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {

Box compute_bounds(std::span<const Point> points) {
  Box box;
  for (const Point& point : points) box.expand_to_include(point);
  return box;
}

void validate_coordinate_range(const Box& box) {
  const double magnitude = std::max({-box.low.x, -box.low.y, box.high.x, box.high.y});
  if (magnitude > kMaxCoordinate) {
    throw InputError(
        tr("A geometry has a coordinate of magnitude %1; the maximum is %2. Repair or remove the geometry.", magnitude,
           kMaxCoordinate));
  }
}

RingMoments compute_ring_moments(std::span<const Point> ring) {
  // The shoelace formula, relative to the first point to avoid cancellation with large coordinates.
  const Point origin = ring.front();
  double twice_area = 0;
  Point moment;
  Point previous;
  for (const Point& vertex : ring) {
    const Point point = {vertex.x - origin.x, vertex.y - origin.y};
    const double cross = previous.x * point.y - point.x * previous.y;
    twice_area += cross;
    moment = {moment.x + (previous.x + point.x) * cross, moment.y + (previous.y + point.y) * cross};
    previous = point;
  }
  if (twice_area == 0) return {.centroid = origin};
  return {.area = std::abs(twice_area) / 2,
          .centroid = {origin.x + moment.x / (3 * twice_area), origin.y + moment.y / (3 * twice_area)},
          .is_clockwise = twice_area < 0};
}

void Shapes::end_path(bool hole) {
  if (std::ssize(points) == path_offsets.back()) return;
  const Point first = points[path_offsets.back()];
  if (kind == ShapeKind::kPolygons && points.back() != first) points.push_back(first);
  path_offsets.push_back(std::ssize(points));
  is_hole.push_back(hole);
}

}  // namespace indicarta
