#include "core/geometry/sites.h"

#include <numbers>
#include <optional>

namespace indicarta {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

/// The Hilbert curve covers a grid of 2^24 by 2^24 cells.
constexpr int kHilbertLevelCount = 24;

/// Returns the longitude at the center of the widest path of `unit`, or that of its first point for a multipoint.
double find_reference_longitude(const Shapes& shapes, Index unit) {
  if (shapes.kind == ShapeKind::kPoints) return shapes.get_unit_points(unit).front().x;
  Box widest;
  for (Index path = shapes.unit_offsets[unit]; path < shapes.unit_offsets[unit + 1]; ++path) {
    const Box box = compute_bounds(shapes.get_path(path));
    if (box.get_width() > widest.get_width()) widest = box;
  }
  return widest.get_center().x;
}

/// Computes the centroid of one unit that has points. Sums are relative to its first point, to avoid cancellation.
class CentroidCalculator {
 public:
  CentroidCalculator(const Shapes& shapes, Index unit)
      : shapes_(shapes),
        unit_(unit),
        points_(shapes.get_unit_points(unit)),
        origin_(points_.front()),
        box_(compute_bounds(points_)),
        crosses_antimeridian_(shapes.geographic && box_.get_width() > 180),
        reference_longitude_(crosses_antimeridian_ ? find_reference_longitude(shapes, unit) : 0) {}

  /// Returns nothing if the unit has no area, or if the centroid is outside its bounds. That happens when the signed
  /// areas of the lobes of a self-intersecting ring nearly cancel.
  [[nodiscard]] std::optional<Point> compute_area_centroid() const {
    if (shapes_.kind != ShapeKind::kPolygons) return std::nullopt;
    double area = 0;
    Point moment;
    double x_offset = 0;
    for (Index path = shapes_.unit_offsets[unit_]; path < shapes_.unit_offsets[unit_ + 1]; ++path) {
      // A hole keeps the offset of its shell.
      if (crosses_antimeridian_ && !shapes_.is_hole[path]) {
        x_offset = compute_x_offset(compute_bounds(shapes_.get_path(path)).get_center().x);
      }
      const RingMoments ring = compute_ring_moments(shapes_.get_path(path));
      const double weight = shapes_.is_hole[path] ? -ring.area : ring.area;
      area += weight;
      moment.x += weight * (ring.centroid.x - origin_.x + x_offset);
      moment.y += weight * (ring.centroid.y - origin_.y);
    }
    if (!(area > 0)) return std::nullopt;
    const Point centroid = convert_sum_to_mean(moment, area);
    const bool is_x_in_bounds = crosses_antimeridian_ ? std::abs(centroid.x - reference_longitude_) <= 360
                                                      : centroid.x >= box_.low.x && centroid.x <= box_.high.x;
    const bool is_y_in_bounds = centroid.y >= box_.low.y && centroid.y <= box_.high.y;
    return is_x_in_bounds && is_y_in_bounds ? std::optional(centroid) : std::nullopt;
  }

  /// Returns the first point if the sum overflows.
  [[nodiscard]] Point compute_vertex_mean() const {
    Point sum;
    for (const Point& point : points_) {
      sum = {sum.x + (point.x - origin_.x) + compute_x_offset(point.x), sum.y + (point.y - origin_.y)};
    }
    const Point mean = convert_sum_to_mean(sum, static_cast<double>(points_.size()));
    return std::isfinite(mean.x) && std::isfinite(mean.y) ? mean : origin_;
  }

 private:
  /// Returns the multiple of 360 degrees that brings `x` closest to the reference longitude.
  [[nodiscard]] double compute_x_offset(double x) const {
    return crosses_antimeridian_ ? 360 * std::round((reference_longitude_ - x) / 360) : 0;
  }

  /// Also wraps the longitude back into the range that the unit uses.
  [[nodiscard]] Point convert_sum_to_mean(Point sum, double weight) const {
    const Point mean = {origin_.x + sum.x / weight, origin_.y + sum.y / weight};
    if (crosses_antimeridian_ && mean.x < box_.low.x) return {mean.x + 360, mean.y};
    if (crosses_antimeridian_ && mean.x > box_.high.x) return {mean.x - 360, mean.y};
    return mean;
  }

  const Shapes& shapes_;
  Index unit_;
  std::span<const Point> points_;
  Point origin_;
  Box box_;
  bool crosses_antimeridian_;
  double reference_longitude_;
};

Point compute_centroid(const Shapes& shapes, Index unit) {
  if (shapes.get_unit_points(unit).empty()) return {};
  const CentroidCalculator calculator(shapes, unit);
  const std::optional<Point> centroid = calculator.compute_area_centroid();
  return centroid ? *centroid : calculator.compute_vertex_mean();
}

std::uint64_t compute_hilbert_key(std::uint32_t x, std::uint32_t y) {
  std::uint64_t key = 0;
  for (int level = kHilbertLevelCount - 1; level >= 0; --level) {
    const std::uint32_t x_bit = (x >> level) & 1;
    const std::uint32_t y_bit = (y >> level) & 1;
    key = (key << 2) | ((3 * x_bit) ^ y_bit);
    // The lower quadrants are transposed, and the lower right one is also mirrored.
    const std::uint32_t lower_half_mask = y_bit - 1;
    const std::uint32_t flipped_bits = ((x ^ y) & lower_half_mask) ^ (lower_half_mask & (0 - x_bit));
    x ^= flipped_bits;
    y ^= flipped_bits;
  }
  return key;
}

}  // namespace

Position Sites::get_position(Point point) const {
  if (!geographic) return {point.x, point.y, 0};
  const double longitude = point.x * kRadiansPerDegree;
  const double latitude = point.y * kRadiansPerDegree;
  const double parallel_radius = kEarthRadius * std::cos(latitude);
  return {parallel_radius * std::cos(longitude), parallel_radius * std::sin(longitude),
          kEarthRadius * std::sin(latitude)};
}

double Sites::convert_distance_to_chord(double distance) const {
  if (!geographic) return distance;
  if (distance >= std::numbers::pi * kEarthRadius) return std::numeric_limits<double>::infinity();
  return 2 * kEarthRadius * std::sin(distance / (2 * kEarthRadius));
}

Sites compute_centroids(const Shapes& shapes) {
  Sites sites{.points = std::vector<Point>(shapes.get_unit_count()), .geographic = shapes.geographic};
  for (Index unit = 0; unit < shapes.get_unit_count(); ++unit) sites.points[unit] = compute_centroid(shapes, unit);
  return sites;
}

std::vector<std::uint64_t> compute_hilbert_keys(std::span<const Point> points) {
  const Box box = compute_bounds(points);
  // The coordinates are halved so that their differences cannot overflow.
  const double half_side = std::max(box.high.x / 2 - box.low.x / 2, box.high.y / 2 - box.low.y / 2);
  const auto compute_cell_index = [half_side](double value, double low) {
    constexpr int kMaxCellIndex = (1 << kHilbertLevelCount) - 1;
    return half_side > 0 ? static_cast<std::uint32_t>((value / 2 - low / 2) / half_side * kMaxCellIndex) : 0;
  };
  std::vector<std::uint64_t> keys(points.size());
  std::ranges::transform(points, keys.begin(), [&](Point point) {
    return compute_hilbert_key(compute_cell_index(point.x, box.low.x), compute_cell_index(point.y, box.low.y));
  });
  return keys;
}

}  // namespace indicarta
