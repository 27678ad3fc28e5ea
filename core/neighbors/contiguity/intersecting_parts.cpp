#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "core/neighbors/contiguity/passes.h"

namespace indicarta::contiguity {
namespace {

/// A geometry that is prepared on first use.
struct PreparableGeometry {
  GeosGeometry geometry;
  GeosPointer<const GEOSPreparedGeometry> prepared;

  const GEOSPreparedGeometry* get_prepared(const GeosContext& geos) {
    if (!prepared) prepared = geos.take_ownership(GEOSPrepare_r(geos.get_handle(), geometry.get()));
    return prepared.get();
  }
};

bool contains_box(const Box& outer, const Box& inner) {
  return outer.intersects({inner.low, inner.low}) && outer.intersects({inner.high, inner.high});
}

struct Ring {
  Index path = 0;
  Box box;
};

/// The GEOS geometries of one part, each built on first use. GEOS defines its polygon predicates only for valid input
/// and repair is slow, so the tests use lines and points wherever those suffice.
class PartGeometry {
 public:
  PartGeometry(const Shapes& shapes, const Candidate<PolygonPart>& part, const GeosContext& geos)
      : shapes_(shapes), part_(part), box_(part.get_shifted_box()), geos_(geos) {}

  bool is_contiguous_with(PartGeometry& other, ContiguityRule rule, double max_corner_size) {
    const bool is_nested = is_in_box_of(other) || other.is_in_box_of(*this);
    if (rule == ContiguityRule::kRook && !is_nested && is_box_overlap_a_point(other)) return false;
    const bool boundaries_intersect = geos_.check_predicate(GEOSPreparedIntersects_r(
        geos_.get_handle(), get_boundary().get_prepared(geos_), other.get_boundary().geometry.get()));
    if (!boundaries_intersect) return other.is_inside(*this) || is_inside(other);
    if (rule == ContiguityRule::kQueen) return true;
    try {
      if (has_hole_around(other) || other.has_hole_around(*this) || !has_common_area_or_line(other)) return false;
      return is_nested || max_corner_size == 0 || !is_overlap_a_corner(other, max_corner_size);
    } catch (const std::runtime_error&) {
      // GEOS can fail to repair or relate an invalid polygon. The boundaries are known to intersect.
      geos_.clear_error();
      return true;
    }
  }

 private:
  [[nodiscard]] bool is_in_box_of(const PartGeometry& other) const { return contains_box(other.box_, box_); }

  [[nodiscard]] bool is_box_overlap_a_point(const PartGeometry& other) const {
    return (box_.low.x == other.box_.high.x || box_.high.x == other.box_.low.x) &&
           (box_.low.y == other.box_.high.y || box_.high.y == other.box_.low.y);
  }

  /// The boundaries must be disjoint, so that one vertex decides, by the even-odd rule. Relate locates it in each ring,
  /// because GEOS's other point predicates have shortcuts that assume a valid polygon.
  bool is_inside(PartGeometry& other) const {
    if (!is_in_box_of(other)) return false;
    const Point point = part_.shift_point(shapes_.get_path(part_.item->first_path).front());
    const GeosGeometry vertex = geos_.make_point(point);
    const auto contains_vertex = [&](Index path) {
      return matches_pattern(other.get_ring_polygon(path), vertex, "T********");
    };
    return std::ranges::count_if(other.find_rings_around({point, point}), contains_vertex) % 2 == 1;
  }

  /// Returns whether `other` lies in one hole and touches its ring only at points.
  bool has_hole_around(PartGeometry& other) {
    return std::ranges::any_of(find_rings_around(other.box_), [&](Index path) {
      return path != part_.item->first_path &&
             matches_pattern(get_ring_polygon(path), other.get_valid_polygon().geometry, "T**F0*FF*");
    });
  }

  /// Returns the paths of the rings whose boxes contain `box`. Relating a whole polygon visits each of its holes, which
  /// takes quadratic time for one that surrounds many units, so the callers relate only these rings.
  std::vector<Index> find_rings_around(const Box& box) {
    const PolygonPart& part = *part_.item;
    if (part.end_path == part.first_path + 1)
      return contains_box(box_, box) ? std::vector{part.first_path} : std::vector<Index>();
    if (!ring_index_) {
      std::vector<Ring> rings;
      for (Index path = part.first_path; path < part.end_path; ++path) {
        const Box bounds = compute_bounds(shapes_.get_path(path));
        rings.push_back({path, {part_.shift_point(bounds.low), part_.shift_point(bounds.high)}});
      }
      ring_index_.emplace(std::move(rings), /*geographic=*/false);
    }
    std::vector<Index> paths;
    for (const auto& ring : ring_index_->find_candidates(box, geos_)) {
      if (contains_box(ring.item->box, box)) paths.push_back(ring.item->path);
    }
    return paths;
  }

  bool has_common_area_or_line(PartGeometry& other) {
    char* result = GEOSPreparedRelate_r(geos_.get_handle(), get_valid_polygon().get_prepared(geos_),
                                        other.get_valid_polygon().geometry.get());
    if (result == nullptr) geos_.throw_last_error();
    const std::string de9im = result;
    GEOSFree_r(geos_.get_handle(), result);
    const bool interiors_intersect = de9im[0] != 'F';
    const bool boundaries_share_line = de9im[4] == '1';
    if (interiors_intersect || boundaries_share_line) return true;
    // Repair rounds the points at which a ring crosses itself, and turns spikes into lines, which have no boundary.
    return (repaired_.geometry || other.repaired_.geometry) &&
           matches_pattern(get_boundary(), other.get_boundary().geometry, "1********");
  }

  /// Returns whether the two parts have an area in common, and their intersection is smaller than `max_size`.
  bool is_overlap_a_corner(PartGeometry& other, double max_size) {
    const auto handle = geos_.get_handle();
    const GeosGeometry overlap = geos_.take_ownership(
        GEOSIntersection_r(handle, get_valid_polygon().geometry.get(), other.get_valid_polygon().geometry.get()));
    Box box;
    if (GEOSGeom_getDimensions_r(handle, overlap.get()) != 2 ||
        GEOSGeom_getExtent_r(handle, overlap.get(), &box.low.x, &box.low.y, &box.high.x, &box.high.y) == 0) {
      return false;
    }
    return std::max(box.get_width() * compute_x_scale(box.low.y, shapes_.geographic), box.get_height()) < max_size;
  }

  bool matches_pattern(PreparableGeometry& a, const GeosGeometry& b, const char* de9im_pattern) const {
    return geos_.check_predicate(
        GEOSPreparedRelatePattern_r(geos_.get_handle(), a.get_prepared(geos_), b.get(), de9im_pattern));
  }

  PreparableGeometry& get_boundary() {
    if (!boundary_.geometry) boundary_.geometry = geos_.make_multi_line_string(make_rings());
    return boundary_;
  }

  PreparableGeometry& get_polygon() {
    if (!polygon_.geometry) polygon_.geometry = geos_.make_polygon(make_rings());
    return polygon_;
  }

  /// Returns the area that one ring encloses.
  PreparableGeometry& get_ring_polygon(Index path) {
    PreparableGeometry& polygon = ring_polygons_[path];
    if (!polygon.geometry) polygon.geometry = geos_.make_polygon(make_rings(path, path + 1));
    return polygon;
  }

  /// GEOSMakeValid keeps every edge and applies the even-odd rule. If it fails, every call throws without a retry.
  PreparableGeometry& get_valid_polygon() {
    if (!is_valid_.has_value()) {
      const GEOSGeometry* polygon = get_polygon().geometry.get();
      is_valid_ = geos_.check_predicate(GEOSisValid_r(geos_.get_handle(), polygon));
      if (!*is_valid_) repaired_.geometry = geos_.take_ownership(GEOSMakeValid_r(geos_.get_handle(), polygon));
    }
    if (*is_valid_) return polygon_;
    if (!repaired_.geometry) throw std::runtime_error("GEOS could not repair a polygon");
    return repaired_;
  }

  [[nodiscard]] std::vector<GeosGeometry> make_rings() const {
    return make_rings(part_.item->first_path, part_.item->end_path);
  }

  [[nodiscard]] std::vector<GeosGeometry> make_rings(Index first_path, Index end_path) const {
    constexpr std::size_t kMinRingPointCount = 4;
    std::vector<GeosGeometry> rings;
    std::vector<Point> points;
    for (Index path = first_path; path < end_path; ++path) {
      points.assign_range(shapes_.get_path(path));
      for (Point& point : points) point = part_.shift_point(point);
      while (points.size() < kMinRingPointCount) points.push_back(points.front());
      rings.push_back(geos_.make_linear_ring(points));
    }
    return rings;
  }

  const Shapes& shapes_;
  Candidate<PolygonPart> part_;
  Box box_;
  const GeosContext& geos_;
  PreparableGeometry boundary_;
  PreparableGeometry polygon_;
  /// Null unless the polygon was found to be invalid.
  PreparableGeometry repaired_;
  /// Empty until the polygon has been validated.
  std::optional<bool> is_valid_;
  std::optional<EnvelopeIndex<Ring>> ring_index_;
  std::map<Index, PreparableGeometry> ring_polygons_;
};

}  // namespace

void link_intersecting_parts(const IndexedLayer& layer, const VertexMatches& matches, double max_corner_size,
                             LinkCollector& links, const Execution& execution) {
  const auto parts = layer.parts.get_leaf_order();
  links.run_pass(std::ssize(parts), execution, [&](Index task, ThreadState& thread) {
    const PolygonPart& part = *parts[task];
    if (matches.has_unlinked_candidate[layer.parts.get_index(part)] == 0) return;
    PartGeometry geometry(layer.shapes, {&part}, thread.geos);
    for (const auto& other : layer.find_smaller_candidates(part, thread.geos)) {
      if (links.has_link(part.unit, other.item->unit)) continue;
      execution.throw_if_cancelled();
      PartGeometry other_geometry(layer.shapes, other, thread.geos);
      if (geometry.is_contiguous_with(other_geometry, layer.rule, max_corner_size)) {
        thread.pairs.emplace_back(part.unit, other.item->unit);
      }
    }
  });
}

}  // namespace indicarta::contiguity
