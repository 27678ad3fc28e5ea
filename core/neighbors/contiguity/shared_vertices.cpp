#include <boost/unordered/unordered_flat_map.hpp>

#include "core/neighbors/contiguity/passes.h"

namespace indicarta::contiguity {
namespace {

/// Maps each vertex of a part to the index in Shapes::points of a segment that starts there. Where a part touches
/// itself, the other segments are missing, and link_collinear_segments() finds their matches instead.
using VertexMap = boost::unordered_flat_map<Point, Index, PointHash>;

VertexMap hash_vertices(const Shapes& shapes, const PolygonPart& part) {
  VertexMap vertices(part.point_count);
  for (Index path = part.first_path; path < part.end_path; ++path) {
    for (Index i = shapes.path_offsets[path]; i + 1 < shapes.path_offsets[path + 1]; ++i) {
      if (shapes.points[i] != shapes.points[i + 1]) vertices.emplace(shapes.points[i], i);
    }
  }
  return vertices;
}

/// Marks the segments that `other` has in common with the part that has `vertices` and `box`. Returns whether they
/// have a common vertex (queen) or segment (rook).
bool match_vertices(const IndexedLayer& layer, const VertexMap& vertices, const Box& box,
                    const Candidate<PolygonPart>& other, VertexMatches& matches) {
  const Shapes& shapes = layer.shapes;
  bool has_common_vertex = false;
  bool has_common_segment = false;
  for (Index path = other.item->first_path; path < other.item->end_path; ++path) {
    auto previous = vertices.end();
    for (Index i = shapes.path_offsets[path]; i < shapes.path_offsets[path + 1]; ++i) {
      const Point point = other.shift_point(shapes.points[i]);
      const auto current = box.intersects({point, point}) ? vertices.find(point) : vertices.end();
      has_common_vertex |= current != vertices.end();
      if (current != vertices.end() && previous != vertices.end()) {
        const bool is_forward = shapes.points[previous->second + 1] == point;
        if (is_forward || shapes.points[current->second + 1] == previous->first) {
          matches.is_segment_matched[(is_forward ? previous : current)->second].store(true, std::memory_order_relaxed);
          matches.is_segment_matched[i - 1].store(true, std::memory_order_relaxed);
          has_common_segment = true;
        }
      }
      previous = current;
    }
  }
  return layer.rule == ContiguityRule::kQueen ? has_common_vertex : has_common_segment;
}

}  // namespace

VertexMatches link_shared_vertices(const IndexedLayer& layer, LinkCollector& links, const Execution& execution) {
  const auto parts = layer.parts.get_leaf_order();
  VertexMatches matches{.is_segment_matched = std::vector<std::atomic<bool>>(layer.shapes.points.size()),
                        .has_unlinked_candidate = std::vector<char>(parts.size())};
  links.run_pass(std::ssize(parts), execution, [&](Index task, ThreadState& thread) {
    const PolygonPart& part = *parts[task];
    const auto candidates = layer.find_smaller_candidates(part, thread.geos);
    if (candidates.empty()) return;
    const VertexMap vertices = hash_vertices(layer.shapes, part);
    for (const auto& other : candidates) {
      if (match_vertices(layer, vertices, part.box, other, matches)) {
        thread.pairs.emplace_back(part.unit, other.item->unit);
      } else {
        matches.has_unlinked_candidate[layer.parts.get_index(part)] = 1;
      }
    }
  });
  return matches;
}

}  // namespace indicarta::contiguity
