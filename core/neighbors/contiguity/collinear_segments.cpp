#include <mutex>
#include <ranges>

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/neighbors/contiguity/passes.h"

namespace indicarta::contiguity {
namespace {

/// The segments of two chains are compared pairwise, so longer chains trade a smaller index for more comparisons.
constexpr Index kMaxChainSegmentCount = 16;

/// Consecutive segments of a ring: those that start at Shapes::points from `first_point` up to `last_point`.
struct Chain {
  int unit = 0;
  Index first_point = 0;
  Index last_point = 0;
  Box box;
};

/// Two points in ascending order. The lexicographic order of collinear points is their order along the line.
using Segment = std::pair<Point, Point>;
using UnitVertex = std::pair<int, Point>;

struct UnitVertexHash {
  std::size_t operator()(const UnitVertex& vertex) const { return PointHash()(vertex.second) + vertex.first; }
};

/// What other units have in common with one segment.
struct SegmentContacts {
  std::vector<Segment> overlaps;
  std::vector<UnitVertex> vertices;
};

class CollinearSegmentFinder {
 public:
  CollinearSegmentFinder(const IndexedLayer& layer, const VertexMatches& matches, LinkCollector& links)
      : layer_(layer), points_(layer.shapes.points), matches_(matches), links_(links) {}

  std::vector<UnsharedLine> find_unshared_lines(const Execution& execution) {
    const EnvelopeIndex<Chain> chains(make_chains(execution.with_progress_range(0, 0.2)), layer_.shapes.geographic);
    std::vector<std::vector<UnsharedLine>> lines_by_chain(chains.get_items().size());
    links_.run_pass(std::ssize(lines_by_chain), execution.with_progress_range(0.2, 1),
                    [&](Index task, ThreadState& thread) {
                      const Chain& chain = *chains.get_leaf_order()[task];
                      lines_by_chain[chains.get_index(chain)] = trim_chain(chain, chains, thread);
                    });
    auto lines = lines_by_chain | std::views::join | std::views::as_rvalue | std::ranges::to<std::vector>();
    append_gap_vertices(lines);
    std::ranges::stable_sort(lines, {}, &UnsharedLine::unit);
    return lines;
  }

 private:
  [[nodiscard]] bool is_unmatched(Index segment) const {
    return !matches_.is_segment_matched[segment] && points_[segment] != points_[segment + 1];
  }

  [[nodiscard]] bool has_unmatched_segment(Index first_point, Index last_point) const {
    return std::ranges::any_of(std::views::iota(first_point, last_point), [&](Index i) { return is_unmatched(i); });
  }

  /// Splits into chains every part that has an unmatched segment, or whose box intersects that of such a part. In a
  /// clean layer, these are only the parts near its outer boundary.
  std::vector<Chain> make_chains(const Execution& execution) {
    const std::vector<Index>& offsets = layer_.shapes.path_offsets;
    std::vector<std::atomic<bool>> is_selected(layer_.parts.get_items().size());
    links_.run_pass(std::ssize(is_selected), execution, [&](Index task, ThreadState& thread) {
      const PolygonPart& part = *layer_.parts.get_leaf_order()[task];
      const auto is_ring_unmatched = [&](Index path) {
        return has_unmatched_segment(offsets[path], offsets[path + 1] - 1);
      };
      if (std::ranges::none_of(std::views::iota(part.first_path, part.end_path), is_ring_unmatched)) return;
      for (const auto& other : layer_.parts.find_candidates(part.box, thread.geos)) {
        is_selected[layer_.parts.get_index(*other.item)].store(true, std::memory_order_relaxed);
      }
    });
    std::vector<Chain> chains;
    for (const PolygonPart& part : layer_.parts.get_items()) {
      // A part that has collapsed to a point has no segment to share.
      if (part.box.low == part.box.high) gap_vertices_.emplace(part.unit, part.box.low);
      if (!is_selected[layer_.parts.get_index(part)]) continue;
      for (Index path = part.first_path; path < part.end_path; ++path) {
        for (Index first = offsets[path]; first + 1 < offsets[path + 1]; first += kMaxChainSegmentCount) {
          const Index last = std::min(first + kMaxChainSegmentCount, offsets[path + 1] - 1);
          chains.push_back({part.unit, first, last, compute_bounds(points_.subspan(first, last - first + 1))});
        }
      }
    }
    return chains;
  }

  /// Returns what remains of `chain` without the segments that other units share, and links those units.
  std::vector<UnsharedLine> trim_chain(const Chain& chain, const EnvelopeIndex<Chain>& chains, ThreadState& thread) {
    std::vector<UnsharedLine> lines;
    if (!has_unmatched_segment(chain.first_point, chain.last_point)) return lines;
    auto candidates = chains.find_candidates(chain.box, thread.geos);
    std::erase_if(candidates, [&](const auto& other) { return other.item->unit == chain.unit; });
    for (Index i = chain.first_point; i < chain.last_point; ++i) {
      if (!is_unmatched(i)) continue;
      const Segment segment = std::minmax({points_[i], points_[i + 1]});
      SegmentContacts contacts;
      for (const auto& other : candidates) {
        const bool overlaps = find_contacts(segment, other, thread.geos, contacts);
        // Consecutive segments mostly give the same pair, and each repeat would count toward the limit of pairs.
        const std::pair pair(chain.unit, other.item->unit);
        const bool is_repeat = !thread.pairs.empty() && thread.pairs.back() == pair;
        if (overlaps && !is_repeat && !links_.has_link(pair.first, pair.second)) thread.pairs.push_back(pair);
      }
      std::vector<Segment> remainder = subtract_overlaps(segment, std::move(contacts.overlaps));
      record_gap_vertices(contacts.vertices, remainder);
      if (segment.first != points_[i]) {
        std::ranges::reverse(remainder);
        for (auto& [start, end] : remainder) std::swap(start, end);
      }
      for (const auto& [start, end] : remainder) {
        if (lines.empty() || lines.back().points.back() != start) lines.push_back({chain.unit, {start}});
        lines.back().points.push_back(end);
      }
    }
    for (UnsharedLine& line : lines) line.box = compute_bounds(line.points);
    return lines;
  }

  /// Appends to `contacts` the vertices of `other` that lie on `segment`, and the overlaps of its segments with
  /// `segment`. Returns whether there is an overlap.
  bool find_contacts(const Segment& segment, const Candidate<Chain>& other, const GeosContext& geos,
                     SegmentContacts& contacts) const {
    const auto& [low, high] = segment;
    const Box box = compute_segment_box(low, high);
    if (!box.intersects(other.get_shifted_box())) return false;
    const auto is_collinear = [&](Point point) {
      return GEOSOrientationIndex_r(geos.get_handle(), low.x, low.y, high.x, high.y, point.x, point.y) == 0;
    };
    const std::size_t initial_overlap_count = contacts.overlaps.size();
    for (Index i = other.item->first_point; i < other.item->last_point; ++i) {
      const Point start = other.shift_point(points_[i]);
      const Point end = other.shift_point(points_[i + 1]);
      if (!box.intersects(compute_segment_box(start, end)) || !is_collinear(start)) continue;
      contacts.vertices.emplace_back(other.item->unit, start);
      const Segment overlap = {std::max(low, std::min(start, end)), std::min(high, std::max(start, end))};
      if (overlap.first < overlap.second && is_collinear(end)) contacts.overlaps.push_back(overlap);
    }
    return contacts.overlaps.size() > initial_overlap_count;
  }

  /// Returns the pieces of `segment` outside `overlaps`, in ascending order.
  static std::vector<Segment> subtract_overlaps(const Segment& segment, std::vector<Segment> overlaps) {
    std::ranges::sort(overlaps);
    std::vector<Segment> remainder;
    Point position = segment.first;
    for (const auto& [start, end] : overlaps) {
      if (position < start) remainder.emplace_back(position, start);
      position = std::max(position, end);
    }
    if (position < segment.second) remainder.emplace_back(position, segment.second);
    return remainder;
  }

  /// A grid cell can share all its segments and still have a corner on the gap around a shrunken diagonal neighbor.
  /// `unshared_segments` must be in ascending order.
  void record_gap_vertices(std::span<const UnitVertex> vertices, std::span<const Segment> unshared_segments) {
    for (const UnitVertex& vertex : vertices) {
      const auto segment = std::ranges::lower_bound(unshared_segments, vertex.second, {}, &Segment::second);
      if (segment == unshared_segments.end() || vertex.second < segment->first) continue;
      const std::scoped_lock lock(gap_vertices_mutex_);
      gap_vertices_.insert(vertex);
    }
  }

  /// Omits the vertices at which one of the unit's own `lines` ends, as most do.
  void append_gap_vertices(std::vector<UnsharedLine>& lines) {
    for (const UnsharedLine& line : lines) {
      gap_vertices_.erase({line.unit, line.points.front()});
      gap_vertices_.erase({line.unit, line.points.back()});
    }
    // The order of the set depends on the timing of the threads.
    auto vertices = std::ranges::to<std::vector>(gap_vertices_);
    std::ranges::sort(vertices);
    for (const auto& [unit, vertex] : vertices) lines.push_back({unit, {vertex, vertex}, {vertex, vertex}});
  }

  const IndexedLayer& layer_;
  std::span<const Point> points_;
  const VertexMatches& matches_;
  LinkCollector& links_;
  boost::unordered_flat_set<UnitVertex, UnitVertexHash> gap_vertices_;
  std::mutex gap_vertices_mutex_;
};

}  // namespace

std::vector<UnsharedLine> link_collinear_segments(const IndexedLayer& layer, const VertexMatches& matches,
                                                  LinkCollector& links, const Execution& execution) {
  return CollinearSegmentFinder(layer, matches, links).find_unshared_lines(execution);
}

}  // namespace indicarta::contiguity
