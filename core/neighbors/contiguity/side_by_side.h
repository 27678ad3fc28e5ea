#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/neighbors/contiguity/passes.h"

/// Measures where two lines run side by side across a narrow gap.
namespace indicarta::contiguity {

/// Two segments are side by side only if the tangent of their angle is at most this (about 14 degrees). The value is
/// empirical: a larger one accepts noisier boundaries, but also wider wedges that meet only at a corner.
inline constexpr double kMaxSlope = 0.25;

/// A range of distances from the start of a line, and the maximum width of the gap in that range.
struct GapInterval {
  double start = 0;
  double end = 0;
  double width = 0;
};

/// Returns the interval of [0, `length`] on the x axis that is side by side with the segment from `start` to `end`.
/// The segment must be within `tolerance` of both ends of the interval: a wedge that only starts narrow is a corner.
inline std::optional<GapInterval> find_side_by_side_interval(Point start, Point end, double length, double tolerance) {
  if (end < start) std::swap(start, end);
  GapInterval interval = {.start = std::max(start.x, 0.0), .end = std::min(end.x, length)};
  if (interval.start >= interval.end) return std::nullopt;
  const double slope = (end.y - start.y) / (end.x - start.x);
  const auto compute_width = [&](double x) { return std::abs(start.y + slope * (x - start.x)); };
  interval.width = std::max(compute_width(interval.start), compute_width(interval.end));
  if (std::abs(slope) > kMaxSlope || interval.width > tolerance) return std::nullopt;
  return interval;
}

/// Appends the intervals of `line` that are side by side with a segment of `other`.
inline void find_side_by_side_intervals(std::span<const Point> line, std::span<const Point> other, double tolerance,
                                        std::vector<GapInterval>& intervals) {
  double start_distance = 0;
  for (std::size_t i = 0; i + 1 < line.size(); ++i) {
    const Point delta = {line[i + 1].x - line[i].x, line[i + 1].y - line[i].y};
    const double length = std::sqrt(delta.x * delta.x + delta.y * delta.y);
    if (length == 0) continue;
    // In this frame the segment starts at the origin and lies on the x axis.
    const auto rotate_point = [&](Point point) {
      const Point offset = {point.x - line[i].x, point.y - line[i].y};
      return Point{(delta.x * offset.x + delta.y * offset.y) / length,
                   (delta.x * offset.y - delta.y * offset.x) / length};
    };
    const Box window = compute_segment_box(line[i], line[i + 1]).expand_by({tolerance, tolerance});
    for (std::size_t j = 0; j + 1 < other.size(); ++j) {
      if (!window.intersects(compute_segment_box(other[j], other[j + 1]))) continue;
      const auto interval =
          find_side_by_side_interval(rotate_point(other[j]), rotate_point(other[j + 1]), length, tolerance);
      if (interval)
        intervals.push_back({start_distance + interval->start, start_distance + interval->end, interval->width});
    }
    start_distance += length;
  }
}

/// `intervals` are those of one line.
inline double compute_union_length(std::vector<GapInterval> intervals) {
  std::ranges::sort(intervals, {}, [](const GapInterval& interval) { return std::pair(interval.start, interval.end); });
  double length = 0;
  double position = 0;
  for (const GapInterval& interval : intervals) {
    length += std::max(0.0, interval.end - std::max(interval.start, position));
    position = std::max(position, interval.end);
  }
  return length;
}

/// Returns the width of the gap that consists of `intervals`, or nothing if it is too short for a sliver. The width is
/// the median by length, because a winding boundary also faces more distant segments.
inline std::optional<double> measure_sliver_width(std::vector<GapInterval> intervals) {
  // A street is about a tenth as wide as its blocks are long, and the mouth of an estuary opens faster than this.
  constexpr double kMinElongation = 50;
  std::ranges::stable_sort(intervals, {}, &GapInterval::width);
  double total_length = 0;
  for (const GapInterval& interval : intervals) total_length += interval.end - interval.start;
  double length = 0;
  for (const GapInterval& interval : intervals) {
    length += interval.end - interval.start;
    if (2 * length < total_length) continue;
    return total_length > kMinElongation * interval.width ? std::optional(interval.width) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace indicarta::contiguity
