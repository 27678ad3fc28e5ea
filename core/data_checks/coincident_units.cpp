#include <algorithm>
#include <cmath>
#include <cstdint>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/data_checks/overlapping_units.h"

namespace indicarta {
namespace {

/// The side of a grid cell, as a multiple of the largest tolerated distance. Most searches then stay in one cell.
constexpr double kCellFactor = 16;
/// The number of groups in a cell with which a unit is compared, latest first. It bounds the time for concentric units.
constexpr int kMaxComparisonCount = 32;

double get_size(const Footprint& footprint) { return std::max(footprint.box.get_width(), footprint.box.get_height()); }

/// Returns the median size of the units or, if they are points, their mean spacing.
double estimate_typical_size(std::span<const Footprint> footprints) {
  std::vector<double> sizes(footprints.size());
  std::ranges::transform(footprints, sizes.begin(), get_size);
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, median);
  if (*median > 0) return *median;
  Footprint layer;
  for (const Footprint& footprint : footprints) layer.box.expand_to_include(footprint.box);
  return get_size(layer) > 0 ? get_size(layer) / std::sqrt(footprints.size()) : 1;
}

bool are_coincident(const Footprint& first, const Footprint& second, double tolerance, double max_distance) {
  // The thickness of a polygon is used, so that adjacent strips do not coincide.
  const double distance =
      first.area > 0 ? std::min(max_distance, tolerance * first.area / get_size(first)) : max_distance;
  const auto is_near = [&](Point a, Point b) { return std::max(std::abs(a.x - b.x), std::abs(a.y - b.y)) <= distance; };
  // Moving each of four sides changes the area by up to four times the tolerance.
  return is_near(first.center, second.center) && is_near(first.box.low, second.box.low) &&
         is_near(first.box.high, second.box.high) && std::abs(first.area - second.area) <= 4 * tolerance * first.area;
}

}  // namespace

std::vector<Footprint> compute_footprints(const Shapes& shapes) {
  std::vector<Footprint> footprints(shapes.get_unit_count());
  for (Index unit = 0; unit < shapes.get_unit_count(); ++unit) {
    if (shapes.get_unit_points(unit).empty()) continue;
    Footprint& footprint = footprints[unit];
    footprint.box = compute_bounds(shapes.get_unit_points(unit));
    footprint.center = footprint.box.get_center();
    if (shapes.kind != ShapeKind::kPolygons) continue;
    double area = 0;
    Point moment;
    for (Index path = shapes.unit_offsets[unit]; path < shapes.unit_offsets[unit + 1]; ++path) {
      const RingMoments ring = compute_ring_moments(shapes.get_path(path));
      const double weight = shapes.is_hole[path] ? -ring.area : ring.area;
      area += weight;
      moment.x += weight * (ring.centroid.x - footprint.center.x);
      moment.y += weight * (ring.centroid.y - footprint.center.y);
    }
    if (area <= 0) continue;
    footprint.area = area;
    // The centroid of a self-intersecting ring can be anywhere.
    footprint.center = {std::clamp(footprint.center.x + moment.x / area, footprint.box.low.x, footprint.box.high.x),
                        std::clamp(footprint.center.y + moment.y / area, footprint.box.low.y, footprint.box.high.y)};
  }
  return footprints;
}

Partition group_coincident_units(std::span<const Footprint> footprints, double tolerance) {
  Partition groups{.labels = std::vector<int>(footprints.size(), Partition::kNone)};
  if (footprints.empty()) return groups;
  const double max_distance = tolerance * estimate_typical_size(footprints);
  const auto get_cell = [&](double coordinate) {
    return static_cast<std::int64_t>(std::clamp(std::floor(coordinate / (kCellFactor * max_distance)), -1e18, 1e18));
  };
  // Each cell has a linked list of the first units of its groups.
  boost::unordered_flat_map<std::pair<std::int64_t, std::int64_t>, int> last_units(footprints.size());
  std::vector<int> previous_units(footprints.size(), Partition::kNone);
  const auto find_group = [&](const Footprint& footprint) {
    const Point center = footprint.center;
    for (auto x = get_cell(center.x - max_distance); x <= get_cell(center.x + max_distance); ++x) {
      for (auto y = get_cell(center.y - max_distance); y <= get_cell(center.y + max_distance); ++y) {
        const auto entry = last_units.find({x, y});
        int other = entry == last_units.end() ? Partition::kNone : entry->second;
        for (int count = 0; other != Partition::kNone && count < kMaxComparisonCount; ++count) {
          if (are_coincident(footprints[other], footprint, tolerance, max_distance)) return groups.labels[other];
          other = previous_units[other];
        }
      }
    }
    return Partition::kNone;
  };
  for (int unit = 0; unit < std::ssize(footprints); ++unit) {
    groups.labels[unit] = find_group(footprints[unit]);
    if (groups.labels[unit] != Partition::kNone) continue;
    groups.labels[unit] = groups.group_count++;
    const Point center = footprints[unit].center;
    const auto entry = last_units.try_emplace({get_cell(center.x), get_cell(center.y)}, Partition::kNone).first;
    previous_units[unit] = std::exchange(entry->second, unit);
  }
  return groups;
}

}  // namespace indicarta
