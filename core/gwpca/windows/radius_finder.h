#pragma once

#include <vector>

#include "core/gwpca/windows/kd_tree.h"

namespace indicarta::gwpca {

/// Finds the distance to the k-th nearest site in O(√k) time: nodes that lie well within that distance are counted
/// without visiting their sites. It is not thread-safe.
class RadiusFinder {
 public:
  explicit RadiusFinder(const KdTree& tree) : tree_(tree) {}

  /// Returns the squared chord from each query to its `rank`-th nearest site. `rank` must be in [1, tree.size()].
  [[nodiscard]] SimdBatch find_squared_radii(const QueryBatch& batch, Index rank);

 private:
  struct FrontierNode : KdTree::SquaredChordRange {
    int node_index = 0;
  };

  /// Returns the squared chord from `center` to its `rank`-th nearest site. It sets `annulus_rows_` to the sites whose
  /// chords are within `half_width` of that chord, and `inner_count_` to the number of nearer sites.
  double find_annulus(const Position& center, Index rank, double half_width);
  /// Descends the tree until `frontier_` holds only leaves, which include all that intersect the annulus.
  void find_frontier_leaves(const Position& center, Index rank, double half_width);
  /// Narrows [`lower_bound_`, `upper_bound_`] with histograms of the chord ranges of the nodes in `frontier_`.
  void tighten_bounds(Index rank);
  /// Returns the `rank`-th smallest of `lane_squared_chords_` in each lane, which must be in [`low`, `high`]. `density`
  /// estimates the number of sites per unit of squared chord.
  [[nodiscard]] SimdBatch select_in_lanes(Index rank, SimdBatch low, SimdBatch high, double density) const;

  const KdTree& tree_;
  std::vector<FrontierNode> frontier_;
  std::vector<FrontierNode> next_frontier_;
  /// Bounds on the squared chord that find_annulus() returns.
  double lower_bound_ = 0;
  double upper_bound_ = 0;
  Index inner_count_ = 0;
  std::vector<int> annulus_rows_;
  /// The squared chords from the center to all sites of the frontier, and to those within the bounds.
  std::vector<double> frontier_squared_chords_;
  std::vector<double> candidate_squared_chords_;
  /// The squared chords from each query to the sites of the annulus.
  BatchVector lane_squared_chords_;
};

/// Returns, for each query, the number of sites in the subtree of `node_index` whose squared chord from the query is at
/// most `max_squared_chords`.
[[nodiscard]] SimdBatch count_sites_within(const KdTree& tree, const QueryBatch& batch,
                                           const SimdBatch& max_squared_chords, int node_index = 0);

}  // namespace indicarta::gwpca
