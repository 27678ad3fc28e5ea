#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/geometry/geos_context.h"

namespace indicarta::contiguity {

/// A result of EnvelopeIndex::find_candidates().
template <typename Item>
struct Candidate {
  const Item* item = nullptr;
  /// 360 or -360 if the item was found across the antimeridian, and 0 otherwise.
  double x_offset = 0;

  /// Converts a point of `item` to the longitude range of the query.
  [[nodiscard]] Point shift_point(Point point) const { return {point.x + x_offset, point.y}; }
  [[nodiscard]] Box get_shifted_box() const { return {shift_point(item->box.low), shift_point(item->box.high)}; }
};

/// A GEOS STRtree over items that have a member `box`. The constructor builds the tree, after which queries only read
/// it, so several threads may query it at once.
template <typename Item>
class EnvelopeIndex {
 public:
  EnvelopeIndex(std::vector<Item> items, bool geographic) : items_(std::move(items)), geographic_(geographic) {
    constexpr std::size_t kNodeCapacity = 10;  // GEOS's default.
    tree_ = geos_.take_ownership(GEOSSTRtree_create_r(geos_.get_handle(), kNodeCapacity));
    for (Item& item : items_) {
      GEOSSTRtree_insert_r(geos_.get_handle(), tree_.get(), make_diagonal(item.box, geos_).get(), &item);
      bounds_.expand_to_include(item.box);
    }
    GEOSSTRtree_build_r(geos_.get_handle(), tree_.get());
    const auto append_item = [](void* item, void* order) {
      static_cast<std::vector<const Item*>*>(order)->push_back(static_cast<const Item*>(item));
    };
    GEOSSTRtree_iterate_r(geos_.get_handle(), tree_.get(), append_item, &leaf_order_);
    geos_.throw_if_failed();
  }

  /// Returns the items in the order in which the constructor received them.
  [[nodiscard]] std::span<const Item> get_items() const { return items_; }
  [[nodiscard]] Index get_index(const Item& item) const { return &item - items_.data(); }
  /// Returns the items in the order of the tree's leaves. Consecutive queries in this order reuse the CPU's cache.
  [[nodiscard]] std::span<const Item* const> get_leaf_order() const { return leaf_order_; }

  /// Returns the items whose boxes intersect `window`. `geos` is the calling thread's context.
  [[nodiscard]] std::vector<Candidate<Item>> find_candidates(const Box& window, const GeosContext& geos) const {
    struct Query {
      std::vector<Candidate<Item>> candidates;
      double x_offset = 0;
    } query;
    const auto append_candidate = [](void* item, void* data) {
      Query& target = *static_cast<Query*>(data);
      target.candidates.push_back({static_cast<const Item*>(item), target.x_offset});
    };
    query.candidates.reserve(16);
    for (const double x_offset : {0.0, -360.0, 360.0}) {
      const Box shifted = {{window.low.x - x_offset, window.low.y}, {window.high.x - x_offset, window.high.y}};
      if ((x_offset != 0 && !geographic_) || !shifted.intersects(bounds_)) continue;
      query.x_offset = x_offset;
      GEOSSTRtree_query_r(geos.get_handle(), tree_.get(), make_diagonal(shifted, geos).get(), append_candidate, &query);
    }
    geos.throw_if_failed();
    return std::move(query.candidates);
  }

 private:
  /// The C API takes an envelope only as a geometry.
  static GeosGeometry make_diagonal(const Box& box, const GeosContext& geos) {
    return geos.make_line_string(std::array{box.low, box.high});
  }

  std::vector<Item> items_;
  bool geographic_;
  Box bounds_;
  GeosContext geos_;
  GeosPointer<GEOSSTRtree> tree_;
  std::vector<const Item*> leaf_order_;
};

}  // namespace indicarta::contiguity
