#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/neighbors/contiguity.h"
#include "core/neighbors/contiguity/envelope_index.h"
#include "core/neighbors/contiguity/link_collector.h"
#include "core/neighbors/contiguity/tolerance_rule.h"

/// The passes of build_contiguity_graph(), in the order in which they run. Each pass skips the pairs that an earlier
/// one has linked, so the cheapest comes first.
namespace indicarta::contiguity {

/// A shell and its holes: the paths from `first_path` up to `end_path`. The parts of a unit are tested separately, so
/// they may overlap each other.
struct PolygonPart {
  int unit = 0;
  Index first_path = 0;
  Index end_path = 0;
  Index point_count = 0;
  Box box;
};

/// The input of every pass.
struct IndexedLayer {
  const Shapes& shapes;
  ContiguityRule rule;
  EnvelopeIndex<PolygonPart> parts;

  /// Returns the parts of other units whose boxes intersect that of `part` and that have fewer points, so that each
  /// pair is found once, by the part that is worth hashing or preparing. Equal counts are ordered by location.
  [[nodiscard]] std::vector<Candidate<PolygonPart>> find_smaller_candidates(const PolygonPart& part,
                                                                            const GeosContext& geos) const;
};

struct VertexMatches {
  /// For each of Shapes::points, whether another unit was found to have the segment that starts there.
  std::vector<std::atomic<bool>> is_segment_matched;
  /// For each part, whether any of its smaller candidates remains unlinked.
  std::vector<char> has_unlinked_candidate;
};

/// Pass 1 links the units that have an identical vertex (queen) or segment (rook), by hashing.
[[nodiscard]] VertexMatches link_shared_vertices(const IndexedLayer& layer, LinkCollector& links,
                                                 const Execution& execution);

/// A few consecutive segments of the boundary of `unit` that no other unit shares. A vertex of `unit` that lies on such
/// a line of another unit borders the same gap, and is represented by a line of two equal points.
struct UnsharedLine {
  int unit = 0;
  std::vector<Point> points;
  Box box;
};

/// Pass 2 links the units that have collinear, overlapping segments, as at a T-junction. It returns the boundary that
/// remains unshared, in ascending order of unit.
[[nodiscard]] std::vector<UnsharedLine> link_collinear_segments(const IndexedLayer& layer, const VertexMatches& matches,
                                                                LinkCollector& links, const Execution& execution);

/// Pass 3 links the units whose unshared `lines` are within `tolerance`, which is in the units of y. If it is empty,
/// `tolerance_rule` derives it from the slivers between the lines. Returns the tolerance that was used.
[[nodiscard]] double link_across_gaps(const IndexedLayer& layer, std::vector<UnsharedLine> lines,
                                      std::optional<double> tolerance, const ToleranceRule& tolerance_rule,
                                      LinkCollector& links, const Execution& execution);

/// Pass 4 decides the remaining pairs of parts with GEOS's predicates. For rook, an overlap whose width and height are
/// below `max_corner_size`, in the units of y, is a corner.
void link_intersecting_parts(const IndexedLayer& layer, const VertexMatches& matches, double max_corner_size,
                             LinkCollector& links, const Execution& execution);

/// Returns the length of one unit of x at `y`, in units of y: the cosine of the latitude if `geographic`, otherwise 1.
[[nodiscard]] double compute_x_scale(double y, bool geographic);

struct PointHash {
  std::size_t operator()(Point point) const {
    // Adding 0 converts -0 to 0, which compares equal. Boost's containers mix the result.
    return std::bit_cast<std::uint64_t>(point.x + 0.0) ^ std::rotl(std::bit_cast<std::uint64_t>(point.y + 0.0), 32);
  }
};

[[nodiscard]] inline Box compute_segment_box(Point start, Point end) {
  return {{std::min(start.x, end.x), std::min(start.y, end.y)}, {std::max(start.x, end.x), std::max(start.y, end.y)}};
}

}  // namespace indicarta::contiguity
