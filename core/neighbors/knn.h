#pragma once

#include <memory>
#include <vector>

#include "core/base/execution.h"
#include "core/geometry/sites.h"
#include "core/neighbors/graph.h"

namespace indicarta {

struct Neighbor {
  /// The squared Euclidean distance between the Positions of the query and of `unit`.
  double squared_chord = 0;
  int unit = 0;
  auto operator<=>(const Neighbor&) const = default;
};

/// A k-d tree for exact nearest-neighbor queries, which several threads may make at once.
/// Of two sites at the same distance, the one with the lower index counts as nearer.
class SiteIndex {
 public:
  explicit SiteIndex(const Sites& sites);
  ~SiteIndex();

  /// Sets `neighbors` to the `neighbor_count` sites nearest to `position`, or to all sites if there are fewer, in
  /// ascending order of distance.
  void find_nearest(const Position& position, Index neighbor_count, std::vector<Neighbor>& neighbors) const;
  /// Sets `units` to those whose squared chord from `position` is at most `max_squared_chord`, in no particular order.
  void find_within(const Position& position, double max_squared_chord, std::vector<int>& units) const;
  /// Returns the units that have exactly the position of `unit`, including itself, in ascending order.
  [[nodiscard]] std::span<const int> get_coincident_units(Index unit) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

/// Links each unit to the `neighbor_count` other units nearest to it. Throws InputError if there are fewer.
///
/// If only some of the units at one position are needed, each unit draws its own at random, from a fixed seed.
/// Coincident units are sorted by their values, so taking the first would give every unit neighbors with low values.
[[nodiscard]] Graph build_knn_graph(const Sites& sites, int neighbor_count, const Execution& execution = {});

}  // namespace indicarta
