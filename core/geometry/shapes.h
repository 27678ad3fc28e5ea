#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

struct Point {
  double x = 0;
  double y = 0;
  auto operator<=>(const Point&) const = default;
};

/// An axis-aligned bounding box. The default one is empty, and intersects nothing.
struct Box {
  Point low = {std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  Point high = {-std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};

  void expand_to_include(Point point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
  void expand_to_include(const Box& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y)};
  }
  /// Returns whether the two boxes have a point in common, which may be on their boundaries.
  [[nodiscard]] bool intersects(const Box& other) const {
    // A single comparison avoids branches that are hard to predict.
    return std::min(std::min(high.x - other.low.x, other.high.x - low.x),
                    std::min(high.y - other.low.y, other.high.y - low.y)) >= 0;
  }
  [[nodiscard]] Box expand_by(Point margin) const {
    return {{low.x - margin.x, low.y - margin.y}, {high.x + margin.x, high.y + margin.y}};
  }
  [[nodiscard]] Point get_center() const { return {(low.x + high.x) / 2, (low.y + high.y) / 2}; }
  [[nodiscard]] double get_width() const { return high.x - low.x; }
  [[nodiscard]] double get_height() const { return high.y - low.y; }
};

[[nodiscard]] Box compute_bounds(std::span<const Point> points);

/// The maximum magnitude of a coordinate. A larger one is corrupt or a sentinel such as -3.4e38: the Earth's
/// circumference is only 4e10 millimeters, and doubles at this limit are already 0.125 apart. The limit also keeps the
/// products of coordinates in distances, areas and moments far from overflow.
inline constexpr double kMaxCoordinate = 1e15;
/// Throws InputError if the magnitude of a coordinate of `box` exceeds kMaxCoordinate.
void validate_coordinate_range(const Box& box);

struct RingMoments {
  /// The absolute area, for either orientation of the ring.
  double area = 0;
  /// The area centroid, or the first point of the ring if `area` is 0.
  Point centroid;
  /// Whether the signed area is negative, with the y axis pointing up.
  bool is_clockwise = false;
};

/// `ring` must be closed, and have at least one point.
[[nodiscard]] RingMoments compute_ring_moments(std::span<const Point> ring);

enum class ShapeKind { kPoints, kLines, kPolygons };

/// The two-dimensional geometry of a layer's units, in flat arrays. Coordinates are finite; polygons may be invalid.
///
/// A unit has any number of paths. For polygons a path is a closed ring, and each shell comes before its holes.
struct Shapes {
  ShapeKind kind = ShapeKind::kPolygons;
  /// Whether x and y are longitude and latitude in degrees.
  bool geographic = false;
  std::vector<Point> points;
  /// Path p consists of the `points` in the index range [`path_offsets[p]`, `path_offsets[p + 1]`).
  std::vector<Index> path_offsets = {0};
  /// One flag for each path.
  std::vector<bool> is_hole;
  /// Unit u consists of the paths in the index range [`unit_offsets[u]`, `unit_offsets[u + 1]`).
  std::vector<Index> unit_offsets = {0};

  [[nodiscard]] Index get_unit_count() const { return std::ssize(unit_offsets) - 1; }
  [[nodiscard]] std::span<const Point> get_path(Index index) const {
    return {points.data() + path_offsets[index], points.data() + path_offsets[index + 1]};
  }
  /// Returns the points of all paths of `unit`.
  [[nodiscard]] std::span<const Point> get_unit_points(Index unit) const {
    return {points.data() + path_offsets[unit_offsets[unit]], points.data() + path_offsets[unit_offsets[unit + 1]]};
  }

  /// Makes a path of the points appended since the last call. It closes an open ring, and ignores an empty path.
  void end_path(bool hole = false);
  /// Makes a unit of the paths ended since the last call.
  void end_unit() { unit_offsets.push_back(std::ssize(is_hole)); }
};

}  // namespace indicarta
