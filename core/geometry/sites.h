#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry/shapes.h"

namespace indicarta {

/// The Cartesian coordinates that neighbor searches use: (x, y, 0) on the plane, or geocentric meters on the sphere.
/// The Euclidean distance between two positions, their chord, increases monotonically with the true distance.
using Position = std::array<double, 3>;

[[nodiscard]] inline double compute_squared_chord(const Position& a, const Position& b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

/// One location for each unit. Distances are in the layer's units, or great-circle meters if `geographic`.
struct Sites {
  /// The mean radius of the WGS 84 ellipsoid, in meters.
  static constexpr double kEarthRadius = 6371008.8;

  /// The locations in the layer's coordinates.
  std::vector<Point> points;
  bool geographic = false;

  [[nodiscard]] Index size() const { return std::ssize(points); }
  [[nodiscard]] Position get_position(Point point) const;
  /// Returns the true distance between two positions whose Euclidean distance is `chord`.
  [[nodiscard]] double convert_chord_to_distance(double chord) const {
    return geographic ? 2 * kEarthRadius * std::asin(std::min(1.0, chord / (2 * kEarthRadius))) : chord;
  }
  /// The inverse of convert_chord_to_distance(). Returns infinity for a `distance` that no two sites can exceed.
  [[nodiscard]] double convert_distance_to_chord(double distance) const;
  [[nodiscard]] double compute_distance(Point a, Point b) const {
    return convert_chord_to_distance(std::sqrt(compute_squared_chord(get_position(a), get_position(b))));
  }
};

/// Returns the area centroid of each polygon, and the mean of the vertices for other units and for polygons without
/// area. Parts on both sides of the antimeridian count as adjacent. A unit without points gets (0, 0).
[[nodiscard]] Sites compute_centroids(const Shapes& shapes);

/// Returns the index of each point along a Hilbert curve over the bounds of `points`. Sorting by it gives spatial
/// locality in memory.
[[nodiscard]] std::vector<std::uint64_t> compute_hilbert_keys(std::span<const Point> points);

}  // namespace indicarta
