#include "core/geometry/antimeridian.h"

#include <cmath>

namespace indicarta {
namespace {

constexpr double kFullTurn = 360;
/// A segment that spans more degrees of longitude is a jump. The limit is above half a turn, so that the side of a box
/// around a hemisphere or an ocean is none.
constexpr double kMaxSegmentSpan = 270;
/// A ring is a box around the world, such as from -179.9 to 179.9, if unwrapping would make it a strip that spans more
/// degrees of latitude than this, and is this many times higher than wide. A UTM zone is 27 times higher than wide.
constexpr double kMinWorldBoxHeight = 10;
constexpr double kMinWorldBoxElongation = 50;

/// Returns whether a segment of the closed `ring` spans exactly a full turn, and the next one follows a meridian.
bool has_world_wide_side(std::span<const Point> ring) {
  const std::size_t segment_count = ring.size() - 1;
  for (std::size_t i = 0; i < segment_count; ++i) {
    const Point corner = ring[i + 1];
    const Point next = ring[(i + 2) % segment_count];
    if (std::abs(corner.x - ring[i].x) == kFullTurn && next.x == corner.x && next.y != corner.y) return true;
  }
  return false;
}

/// Returns whether it changed the closed `ring`.
bool unwrap_ring(std::span<Point> ring) {
  if (compute_bounds(ring).get_width() <= kMaxSegmentSpan || has_world_wide_side(ring)) return false;
  std::vector<int> turns(ring.size());
  for (std::size_t i = 1; i < ring.size(); ++i) {
    const double step = ring[i].x - ring[i - 1].x;
    turns[i] = turns[i - 1] + (step < -kMaxSegmentSpan ? 1 : 0) - (step > kMaxSegmentSpan ? 1 : 0);
  }
  const auto [min_turn, max_turn] = std::ranges::minmax(turns);
  const bool surrounds_pole = turns.back() != 0;
  if (surrounds_pole || min_turn == max_turn) return false;

  // Subtracting 360 from a longitude near 180 or 360 is exact, so vertices still match those of the neighbors.
  std::vector<Point> unwrapped(ring.begin(), ring.end());
  for (std::size_t i = 0; i < ring.size(); ++i) unwrapped[i].x += kFullTurn * (turns[i] - max_turn);
  const Box box = compute_bounds(unwrapped);
  if (box.get_height() > std::max(kMinWorldBoxHeight, kMinWorldBoxElongation * box.get_width())) return false;
  std::ranges::copy(unwrapped, ring.begin());
  return true;
}

}  // namespace

void unwrap_rings(Shapes& shapes, Index unit) {
  if (!shapes.geographic || shapes.kind != ShapeKind::kPolygons) return;
  // It is empty unless the current shell was unwrapped.
  Box unwrapped_shell;
  for (Index path = shapes.unit_offsets[unit]; path < shapes.unit_offsets[unit + 1]; ++path) {
    const auto ring = std::span(shapes.points).subspan(shapes.path_offsets[path], shapes.get_path(path).size());
    const bool is_unwrapped = unwrap_ring(ring);
    if (!shapes.is_hole[path]) {
      unwrapped_shell = is_unwrapped ? compute_bounds(ring) : Box();
    } else if (unwrapped_shell.get_width() > 0 && ring.front().x > unwrapped_shell.high.x) {
      for (Point& point : ring) point.x -= kFullTurn;
    }
  }
}

Box compute_compact_bounds(const Shapes& shapes) {
  // A global layer has about the same width either way, and must keep its own range.
  constexpr double kMaxWidthRatio = 0.75;
  const Box bounds = compute_bounds(shapes.points);
  if (!shapes.geographic) return bounds;
  Box shifted_bounds;
  for (Index path = 0; path < std::ssize(shapes.is_hole); ++path) {
    const Box box = compute_bounds(shapes.get_path(path));
    const double x_offset = box.get_center().x < bounds.get_center().x ? kFullTurn : 0;
    shifted_bounds.expand_to_include(Box{{box.low.x + x_offset, box.low.y}, {box.high.x + x_offset, box.high.y}});
  }
  return shifted_bounds.get_width() < kMaxWidthRatio * bounds.get_width() ? shifted_bounds : bounds;
}

}  // namespace indicarta
