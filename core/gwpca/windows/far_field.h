#pragma once

#include <span>
#include <vector>

#include "core/gwpca/windows/kd_tree.h"

namespace indicarta::gwpca {

/// How a window weights the units of distant k-d tree nodes. gwpca.h says when each mode is used.
enum class WindowMode {
  /// There are no proxy points.
  kExact,
  /// A node has a grid of Chebyshev points. Its units get the weights of the polynomial that interpolates the kernel.
  kInterpolated,
  /// A node has one proxy point at its center. All of its units get the weight at that point.
  kCoarse,
};

/// Each large k-d tree node stores proxy points with precomputed moment sums, so that a wide window evaluates the
/// kernel at the proxy points instead of at every unit. A default-constructed object approximates nothing.
struct FarFieldApproximation {
  /// In kInterpolated mode, the proxy points of a node are a square grid with this many points on a side.
  static constexpr int kGridSide = 8;
  static constexpr int kGridPointCount = kGridSide * kGridSide;
  /// The interpolation error is checked where it is largest: at the corners, the edge midpoints and the center.
  static constexpr int kCheckGridSide = 3;
  static constexpr int kCheckPointCount = kCheckGridSide * kCheckGridSide;
  static constexpr int kPositionCount = kGridPointCount + kCheckPointCount;
  /// The slot of a node without proxy points.
  static constexpr int kNoSlot = -1;

  [[nodiscard]] int get_slot(Index node_index) const {
    return slot_of_node.empty() ? kNoSlot : slot_of_node[node_index];
  }

  WindowMode mode = WindowMode::kExact;
  /// A node's slot is its index among the nodes that have proxy points.
  std::vector<int> slot_of_node;
  /// For each slot: the grid points and then the check points, or one point in kCoarse mode.
  std::vector<Position> positions;
  /// One row of moment sums about zero (see MomentSums) for each proxy point. Check points have none.
  RowMatrix proxy_sums;
  /// In kInterpolated mode, a contiguous copy of column 0 of `proxy_sums`: the number of units that each grid point
  /// represents.
  Vector proxy_masses;
};

/// Returns the largest absolute interpolation error at the check points of a node, given the kernel `weights` at its
/// kPositionCount positions.
[[nodiscard]] SimdBatch estimate_interpolation_error(const SimdBatch* weights);

/// `z` must be in tree order.
[[nodiscard]] FarFieldApproximation build_interpolated_far_field(const KdTree& tree, const RowMatrix& z,
                                                                 const Execution& execution);

/// The result has no `proxy_sums`: see compute_coarse_sums().
[[nodiscard]] FarFieldApproximation build_coarse_far_field(const KdTree& tree, Index variable_count);

/// Sets `proxy_sums` to the moment sums of a coarse `far_field`, where tree row i has the values
/// `z.row(permutation[i])`.
void compute_coarse_sums(const KdTree& tree, const FarFieldApproximation& far_field, const RowMatrix& z,
                         std::span<const int> permutation, RowMatrix& proxy_sums, const Execution& execution);

}  // namespace indicarta::gwpca
