#include <cmath>
#include <limits>
#include <numbers>
#include <ranges>
#include <tuple>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/neighbors/contiguity/passes.h"
#include "core/neighbors/contiguity/side_by_side.h"

namespace indicarta::contiguity {
namespace {

/// The x scale of a pair of geographic lines is taken at one latitude, so no line may span more degrees than this. The
/// scale is then off by at most 2.4% up to a latitude of 70 degrees.
constexpr double kMaxLatitudeSpan = 1;

/// Returns whether two lines come within `tolerance` of each other.
bool is_within_tolerance(std::span<const Point> line, std::span<const Point> other, double tolerance,
                         const GeosContext& geos) {
  // Most gaps come from rounding, which leaves two copies of each vertex. That case needs no geometry.
  for (const Point& a : line) {
    for (const Point& b : other) {
      if ((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) < tolerance * tolerance) return true;
    }
  }
  // Preparing lines of so few segments costs more than it saves.
  const GeosGeometry geometry = geos.make_line_string(line);
  const GeosGeometry other_geometry = geos.make_line_string(other);
  return geos.check_predicate(GEOSDistanceWithin_r(geos.get_handle(), geometry.get(), other_geometry.get(), tolerance));
}

double compute_total_length(std::span<const UnsharedLine> lines) {
  double length = 0;
  for (const UnsharedLine& line : lines) {
    for (std::size_t i = 0; i + 1 < line.points.size(); ++i) {
      length += std::hypot(line.points[i + 1].x - line.points[i].x, line.points[i + 1].y - line.points[i].y);
    }
  }
  return length;
}

/// Splits the geographic `lines` that span more than kMaxLatitudeSpan into single segments that do not.
std::vector<UnsharedLine> split_by_latitude(std::vector<UnsharedLine> lines) {
  // A segment between valid latitudes needs no more pieces than this.
  constexpr double kMaxPieceCount = 180 / kMaxLatitudeSpan;
  std::vector<UnsharedLine> pieces;
  for (UnsharedLine& line : lines) {
    if (line.box.get_height() <= kMaxLatitudeSpan) {
      pieces.push_back(std::move(line));
      continue;
    }
    for (std::size_t i = 0; i + 1 < line.points.size(); ++i) {
      const Point start = line.points[i];
      const Point end = line.points[i + 1];
      const double span_count = std::ceil(std::abs(end.y - start.y) / kMaxLatitudeSpan);
      const int piece_count = static_cast<int>(std::clamp(span_count, 1.0, kMaxPieceCount));
      const auto interpolate_point = [&](int piece) {
        const double fraction = static_cast<double>(piece) / piece_count;
        return Point{std::lerp(start.x, end.x, fraction), std::lerp(start.y, end.y, fraction)};
      };
      for (int piece = 0; piece < piece_count; ++piece) {
        const std::vector points = {interpolate_point(piece), interpolate_point(piece + 1)};
        pieces.push_back({.unit = line.unit, .points = points, .box = compute_bounds(points)});
      }
    }
  }
  return pieces;
}

/// The points of a line in a planar frame. They are copied only if the layer is geographic.
class PlanarLine {
 public:
  PlanarLine(const Candidate<UnsharedLine>& line, double x_scale) : points_(line.item->points) {
    if (x_scale == 1 && line.x_offset == 0) return;
    projected_points_ = line.item->points;
    for (Point& point : projected_points_) point.x = line.shift_point(point).x * x_scale;
  }

  [[nodiscard]] std::span<const Point> get_points() const {
    return projected_points_.empty() ? points_ : projected_points_;
  }

 private:
  std::span<const Point> points_;
  std::vector<Point> projected_points_;
};

class GapFinder {
 public:
  GapFinder(const IndexedLayer& layer, std::vector<UnsharedLine> lines, LinkCollector& links)
      : geographic_(layer.shapes.geographic),
        rule_(layer.rule),
        links_(links),
        lines_(geographic_ ? split_by_latitude(std::move(lines)) : std::move(lines), geographic_),
        lines_by_unit_(layer.shapes.get_unit_count()),
        size_by_unit_(layer.shapes.get_unit_count()) {
    for (const PolygonPart& part : layer.parts.get_items()) {
      size_by_unit_[part.unit] = std::max(size_by_unit_[part.unit], part.box.get_width() + part.box.get_height());
    }
    const auto have_same_unit = [](const UnsharedLine& a, const UnsharedLine& b) { return a.unit == b.unit; };
    for (const auto group : lines_.get_items() | std::views::chunk_by(have_same_unit)) {
      lines_by_unit_[group.front().unit] = group;
    }
    for (const UnsharedLine* line : lines_.get_leaf_order()) {
      if (line == lines_by_unit_[line->unit].data()) units_.push_back(line->unit);
    }
  }

  /// Returns the width of each sliver up to `max_width`, between units that are not linked yet. It drops the units
  /// without a candidate within `max_tolerance`, so later calls must not exceed that.
  std::vector<double> measure_slivers(double max_width, double max_tolerance, const Execution& execution) {
    std::vector<std::vector<double>> widths(units_.size());
    std::vector<char> has_candidate(lines_by_unit_.size());
    links_.run_pass(std::ssize(units_), execution, [&](Index task, ThreadState& thread) {
      boost::unordered_flat_map<int, std::vector<GapInterval>> gap_by_unit;
      for_each_candidate(units_[task], max_tolerance, thread, execution, [&](const auto& line, auto others) {
        gap_by_unit[others.front().item->unit].append_range(find_intervals(line, others, max_width));
      });
      has_candidate[units_[task]] = gap_by_unit.empty() ? 0 : 1;
      for (std::vector<GapInterval>& intervals : std::views::values(gap_by_unit)) {
        if (const auto width = measure_sliver_width(std::move(intervals))) widths[task].push_back(*width);
      }
    });
    std::erase_if(units_, [&](int unit) { return has_candidate[unit] == 0; });
    return widths | std::views::join | std::ranges::to<std::vector>();
  }

  void link_units(double tolerance, const Execution& execution) const {
    links_.run_pass(std::ssize(units_), execution, [&](Index task, ThreadState& thread) {
      const int unit = units_[task];
      if (rule_ == ContiguityRule::kRook && compute_total_length(lines_by_unit_[unit]) <= tolerance) return;
      boost::unordered_flat_map<int, double> contact_length_by_unit;
      for_each_candidate(unit, tolerance, thread, execution, [&](const auto& line, auto others) {
        const int other_unit = others.front().item->unit;
        double& contact_length = contact_length_by_unit[other_unit];
        if (contact_length > tolerance) return;
        if (rule_ == ContiguityRule::kRook) {
          contact_length += compute_union_length(find_intervals(line, others, tolerance));
        } else if (is_any_within_tolerance(line, others, tolerance, thread.geos)) {
          contact_length = std::numeric_limits<double>::infinity();
        }
        if (contact_length > tolerance) thread.pairs.emplace_back(unit, other_unit);
      });
    });
  }

 private:
  using Candidates = std::span<const Candidate<UnsharedLine>>;

  /// Calls `visit(line, others)` for each line of `unit` and each unlinked unit with lines whose boxes are within
  /// `distance` of it.
  void for_each_candidate(int unit, double distance, const ThreadState& thread, const Execution& execution,
                          const auto& visit) const {
    const auto have_same_unit = [](const auto& a, const auto& b) { return a.item->unit == b.item->unit; };
    for (const UnsharedLine& line : lines_by_unit_[unit]) {
      const double max_latitude = std::max(-line.box.low.y, line.box.high.y) + distance;
      const Point margin = {distance / compute_x_scale(max_latitude, geographic_), distance};
      auto candidates = lines_.find_candidates(line.box.expand_by(margin), thread.geos);
      std::erase_if(candidates, [&](const auto& other) {
        const int other_unit = other.item->unit;
        return other_unit == unit || links_.has_link(unit, other_unit) || !is_measured_from(unit, other_unit);
      });
      std::ranges::sort(candidates, {}, &Candidate<UnsharedLine>::item);
      execution.throw_if_cancelled();
      for (const auto others : candidates | std::views::chunk_by(have_same_unit)) visit(line, Candidates(others));
    }
  }

  /// Selects the smaller unit of each pair. Rook's length can differ between the two sides of a gap, so ties are broken
  /// by the coordinates and not by the order of the units.
  [[nodiscard]] bool is_measured_from(int unit, int other_unit) const {
    if (size_by_unit_[unit] != size_by_unit_[other_unit]) return size_by_unit_[unit] < size_by_unit_[other_unit];
    return std::tie(lines_by_unit_[unit].front().points, unit) <
           std::tie(lines_by_unit_[other_unit].front().points, other_unit);
  }

  /// Geographic lines are compared in an equirectangular projection, centered where their latitudes overlap.
  [[nodiscard]] std::pair<PlanarLine, PlanarLine> project_lines(const UnsharedLine& line,
                                                                const Candidate<UnsharedLine>& other) const {
    const Box& other_box = other.item->box;
    const double y = (std::max(line.box.low.y, other_box.low.y) + std::min(line.box.high.y, other_box.high.y)) / 2;
    const double x_scale = compute_x_scale(y, geographic_);
    return {PlanarLine({&line}, x_scale), PlanarLine(other, x_scale)};
  }

  /// Returns the intervals of `line` that are side by side with `others`.
  [[nodiscard]] std::vector<GapInterval> find_intervals(const UnsharedLine& line, Candidates others,
                                                        double tolerance) const {
    std::vector<GapInterval> intervals;
    for (const auto& other : others) {
      const auto [planar_line, planar_other] = project_lines(line, other);
      find_side_by_side_intervals(planar_line.get_points(), planar_other.get_points(), tolerance, intervals);
    }
    return intervals;
  }

  [[nodiscard]] bool is_any_within_tolerance(const UnsharedLine& line, Candidates others, double tolerance,
                                             const GeosContext& geos) const {
    return std::ranges::any_of(others, [&](const auto& other) {
      const auto [planar_line, planar_other] = project_lines(line, other);
      return is_within_tolerance(planar_line.get_points(), planar_other.get_points(), tolerance, geos);
    });
  }

  bool geographic_;
  ContiguityRule rule_;
  LinkCollector& links_;
  EnvelopeIndex<UnsharedLine> lines_;
  std::vector<std::span<const UnsharedLine>> lines_by_unit_;
  /// The width plus the height of the largest part.
  std::vector<double> size_by_unit_;
  /// The units that have lines, in an order with spatial locality.
  std::vector<int> units_;
};

}  // namespace

double compute_x_scale(double y, bool geographic) {
  // The minimum keeps search margins finite at the poles.
  constexpr double kMinScale = 1e-3;
  return geographic ? std::max(kMinScale, std::cos(std::min(90.0, std::abs(y)) * std::numbers::pi / 180)) : 1;
}

double link_across_gaps(const IndexedLayer& layer, std::vector<UnsharedLine> lines, std::optional<double> tolerance,
                        const ToleranceRule& tolerance_rule, LinkCollector& links, const Execution& execution) {
  const double max_tolerance = tolerance.value_or(tolerance_rule.get_max_tolerance());
  if (max_tolerance == 0) return 0;
  GapFinder finder(layer, std::move(lines), links);
  if (!tolerance) {
    tolerance = tolerance_rule.choose_tolerance(finder.measure_slivers(
        tolerance_rule.get_max_sliver_width(), max_tolerance, execution.with_progress_range(0, 0.5)));
  }
  finder.link_units(*tolerance, execution.with_progress_range(0.5, 1));
  return *tolerance;
}

}  // namespace indicarta::contiguity
