#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <ranges>

#include "core/data_checks/overlapping_units.h"

namespace indicarta {
namespace {

/// A member may extend beyond its aggregate's bounds by this proportion of its size, since levels are often
/// generalized separately.
constexpr double kBoundsMargin = 0.1;
/// A unit with a larger share of another's area is a copy of it, not a member.
constexpr double kMaxMemberAreaShare = 0.98;
/// An aggregate has two members that fill this share of it, or else kManyMemberCount. A polygon that only lacks the
/// holes for a few enclaves has neither.
constexpr double kMinFilledShare = 0.5;
constexpr Index kManyMemberCount = 10;
/// With more partial overlaps than this for each member, the layer is no hierarchy.
constexpr double kMaxPartialOverlapShare = 0.1;
/// These limits keep the time near linear for nested and elongated shapes: the tree nodes and the units with which a
/// polygon is screened, and the mean number of polygons for which a unit is then tested.
constexpr Index kScreenedNodeCount = 128;
constexpr std::size_t kScreenedUnitCount = 24;
constexpr Index kMeanTestCount = 20;

/// Calls `visit` with the end points of each edge of `unit`.
void visit_edges(const Shapes& shapes, Index unit, const auto& visit) {
  for (Index path = shapes.unit_offsets[unit]; path < shapes.unit_offsets[unit + 1]; ++path) {
    const std::span<const Point> ring = shapes.get_path(path);
    for (std::size_t i = 1; i < ring.size(); ++i) visit(ring[i - 1], ring[i]);
  }
}

double interpolate_x(Point a, Point b, double y) { return a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y); }

bool is_within_bounds(const Box& inner, const Box& outer) {
  const Box expanded = outer.expand_by({kBoundsMargin * inner.get_width(), kBoundsMargin * inner.get_height()});
  return inner.low.x >= expanded.low.x && inner.low.y >= expanded.low.y && inner.high.x <= expanded.high.x &&
         inner.high.y <= expanded.high.y;
}

class CoverSearch {
 public:
  CoverSearch(const Shapes& shapes, std::span<const Footprint> footprints)
      : shapes_(shapes), footprints_(footprints), interior_points_(footprints.size()) {
    nodes_.reserve(footprints.size());
    for (int unit = 0; unit < std::ssize(footprints); ++unit) {
      if (footprints[unit].area > 0 && !crosses_antimeridian(unit)) nodes_.push_back({footprints[unit].center, unit});
    }
    build_tree({.end = static_cast<int>(nodes_.size())});
  }

  std::vector<int> find_units(const Execution& execution) {
    std::vector<int> candidates;
    for (const Node& node : nodes_) {
      if ((&node - nodes_.data()) % 1024 == 0) execution.throw_if_cancelled();
      if (has_sampled_members(node.unit)) candidates.push_back(node.unit);
    }
    std::ranges::sort(candidates, std::greater(),
                      [&](int unit) { return std::pair(footprints_[unit].area, footprints_[unit].center); });
    std::vector<int> covering_units;
    Index member_count = 0;
    Index partial_overlap_count = 0;
    Index test_count = 0;
    for (const int unit : candidates) {
      execution.throw_if_cancelled();
      if (test_count > kMeanTestCount * std::ssize(nodes_)) break;
      const Box& box = footprints_[unit].box;
      std::vector<int> others = find_centers(box, std::numeric_limits<Index>::max());
      test_count += std::ssize(others);
      std::erase_if(
          others, [&](int other) { return !is_smaller(other, unit) && is_within_bounds(box, footprints_[other].box); });
      std::vector<int> members = select_interior_units(unit, std::move(others));
      partial_overlap_count += std::erase_if(members, [&](int other) { return !can_be_member(other, unit); });
      member_count += std::ssize(members);
      if (is_aggregate(unit, members)) covering_units.push_back(unit);
    }
    if (partial_overlap_count > kMaxPartialOverlapShare * member_count) return {};
    return covering_units;
  }

 private:
  /// A node of an implicit k-d tree of the centers. The root of a range is its middle node; a leaf is unsorted.
  struct Node {
    Point center;
    int unit = 0;
    bool splits_x = false;
  };
  struct NodeRange {
    int begin = 0;
    int end = 0;
    [[nodiscard]] bool is_leaf() const { return end - begin <= 12; }
    [[nodiscard]] int get_root() const { return (begin + end) / 2; }
  };

  /// Returns whether a ring jumps between longitudes near 180 and -180, so that its planar interior is wrong.
  [[nodiscard]] bool crosses_antimeridian(int unit) const {
    if (!shapes_.geographic || footprints_[unit].box.get_width() <= 180) return false;
    bool has_jump = false;
    visit_edges(shapes_, unit,
                [&](Point a, Point b) { has_jump |= std::abs(a.x - b.x) > 180 && std::abs(a.x - b.x) < 360; });
    return has_jump;
  }

  void build_tree(NodeRange range) {
    if (range.is_leaf()) return;
    const auto nodes = std::span(nodes_).subspan(range.begin, range.end - range.begin);
    Box box;
    for (std::size_t i = 0; i < nodes.size(); i += nodes.size() / 16 + 1) box.expand_to_include(nodes[i].center);
    const bool splits_x = box.get_width() > box.get_height();
    const int root = range.get_root();
    std::ranges::nth_element(nodes, nodes.begin() + (root - range.begin), {},
                             [&](const Node& node) { return splits_x ? node.center.x : node.center.y; });
    nodes_[root].splits_x = splits_x;
    build_tree({range.begin, root});
    build_tree({root + 1, range.end});
  }

  /// Returns the units whose centers are in `box`. The search is breadth-first, so if it ends after `max_node_count`
  /// nodes, the result is an evenly spread sample. It is valid until the next call.
  const std::vector<int>& find_centers(const Box& box, Index max_node_count) {
    found_units_.clear();
    queue_.assign(1, {.end = static_cast<int>(nodes_.size())});
    const auto visit_node = [&](const Node& node) {
      if (box.intersects({node.center, node.center})) found_units_.push_back(node.unit);
    };
    for (Index i = 0; i < std::min(std::ssize(queue_), max_node_count); ++i) {
      NodeRange range = queue_[i];
      // The descent continues until `box` is on both sides of a split.
      while (!range.is_leaf()) {
        const int root = range.get_root();
        const Node& node = nodes_[root];
        const double Point::* axis = node.splits_x ? &Point::x : &Point::y;
        if (box.high.*axis < node.center.*axis) {
          range.end = root;
        } else if (box.low.*axis > node.center.*axis) {
          range.begin = root + 1;
        } else {
          visit_node(node);
          queue_.push_back({range.begin, root});
          queue_.push_back({root + 1, range.end});
          range = {};
        }
      }
      for (int index = range.begin; index < range.end; ++index) visit_node(nodes_[index]);
    }
    return found_units_;
  }

  [[nodiscard]] bool is_smaller(int other, int unit) const {
    return footprints_[other].area < kMaxMemberAreaShare * footprints_[unit].area;
  }
  [[nodiscard]] bool can_be_member(int other, int unit) const {
    return is_smaller(other, unit) && is_within_bounds(footprints_[other].box, footprints_[unit].box);
  }

  /// Returns the bounds of the largest shell of `unit`, which excludes remote islands.
  [[nodiscard]] Box compute_main_bounds(int unit) const {
    const auto paths = std::views::iota(shapes_.unit_offsets[unit], shapes_.unit_offsets[unit + 1]);
    if (paths.size() == 1) return footprints_[unit].box;
    const auto get_area = [&](Index path) { return compute_ring_moments(shapes_.get_path(path)).area; };
    const auto areas = paths | std::views::transform(get_area) | std::ranges::to<std::vector>();
    return compute_bounds(shapes_.get_path(paths[std::ranges::max_element(areas) - areas.begin()]));
  }

  /// Returns the middle of the widest chord of `unit` on a horizontal line through its largest shell.
  Point get_interior_point(int unit) {
    std::optional<Point>& point = interior_points_[unit];
    if (point) return *point;
    point = compute_main_bounds(unit).get_center();
    std::vector<double> crossings;
    visit_edges(shapes_, unit, [&](Point a, Point b) {
      if ((a.y > point->y) != (b.y > point->y)) crossings.push_back(interpolate_x(a, b, point->y));
    });
    std::ranges::sort(crossings);
    double max_width = 0;
    for (std::size_t i = 1; i < crossings.size(); i += 2) {
      if (crossings[i] - crossings[i - 1] <= max_width) continue;
      max_width = crossings[i] - crossings[i - 1];
      point->x = crossings[i - 1] + max_width / 2;
    }
    return *point;
  }

  /// Returns those of `others` whose interior points are in `unit`, by the even-odd rule, which accepts invalid rings.
  std::vector<int> select_interior_units(int unit, std::vector<int> others) {
    struct Probe {
      Point point;
      int unit = 0;
      bool is_inside = false;
    };
    std::vector<Probe> probes;
    probes.reserve(others.size());
    for (const int other : others) probes.push_back({get_interior_point(other), other});
    const auto get_y = [](const Probe& probe) { return probe.point.y; };
    std::ranges::sort(probes, {}, get_y);
    visit_edges(shapes_, unit, [&](Point a, Point b) {
      auto probe = std::ranges::lower_bound(probes, std::min(a.y, b.y), {}, get_y);
      for (; probe != probes.end() && probe->point.y < std::max(a.y, b.y); ++probe) {
        probe->is_inside ^= interpolate_x(a, b, probe->point.y) > probe->point.x;
      }
    });
    others.clear();
    for (const Probe& probe : probes) {
      if (probe.is_inside) others.push_back(probe.unit);
    }
    return others;
  }

  bool has_sampled_members(int unit) {
    std::vector<int> sample;
    for (const int other : find_centers(compute_main_bounds(unit), kScreenedNodeCount)) {
      if (other != unit && can_be_member(other, unit)) sample.push_back(other);
      if (sample.size() == kScreenedUnitCount) break;
    }
    return !sample.empty() && !select_interior_units(unit, std::move(sample)).empty();
  }

  bool is_aggregate(int unit, const std::vector<int>& members) {
    if (members.size() < 2) return false;
    // Concentric polygons, such as travel-time zones, all contain the smallest one.
    const auto get_area = [&](int member) { return footprints_[member].area; };
    const Box& smallest = footprints_[std::ranges::min(members, {}, get_area)].box;
    const auto contains_smallest = [&](int member) { return is_within_bounds(smallest, footprints_[member].box); };
    const double area = std::ranges::fold_left(members | std::views::transform(get_area), 0.0, std::plus());
    if (std::ranges::all_of(members, contains_smallest) &&
        std::abs(area / get_area(unit) - 1) > 1 - kMaxMemberAreaShare) {
      return false;
    }
    return std::ssize(members) >= kManyMemberCount || area >= kMinFilledShare * get_area(unit);
  }

  const Shapes& shapes_;
  std::span<const Footprint> footprints_;
  std::vector<Node> nodes_;
  std::vector<std::optional<Point>> interior_points_;
  /// The buffers of find_centers().
  std::vector<NodeRange> queue_;
  std::vector<int> found_units_;
};

}  // namespace

std::vector<int> find_covering_units(const Shapes& shapes, std::span<const Footprint> footprints,
                                     const Execution& execution) {
  return CoverSearch(shapes, footprints).find_units(execution);
}

}  // namespace indicarta
