#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/geometry/sites.h"
#include "core/stats/simd_batch.h"

namespace indicarta::gwpca {

/// What the centers of a batch of windows are.
enum class QueryKind {
  /// Units of the tree that the windows sum. Each is left out of its own window.
  kTrainingUnits,
  /// Units that are not in that tree. Like a training unit, each counts as its own first neighbor.
  kExcludedUnits,
  /// Locations without a unit.
  kGridPoints,
};

/// Up to kBatchWidth nearby window centers, one in each lane. Unused lanes repeat the last center.
struct QueryBatch {
  QueryBatch(std::span<const Position> positions, QueryKind query_kind, Index first_tree_row = 0);

  [[nodiscard]] Position get_position(int lane) const {
    return {coordinates[0][lane], coordinates[1][lane], coordinates[2][lane]};
  }
  [[nodiscard]] EIGEN_ALWAYS_INLINE SimdBatch compute_squared_chords(const Position& target) const {
    return (coordinates[0] - target[0]).square() + (coordinates[1] - target[1]).square() +
           (coordinates[2] - target[2]).square();
  }
  /// For a batch of units, returns the row of the unit in `lane`, in the tree that the batch came from.
  [[nodiscard]] Index get_row(int lane) const { return first_row + std::min(lane, query_count - 1); }

  std::array<SimdBatch, 3> coordinates;
  QueryKind kind;
  Index first_row;
  int query_count;
};

/// A k-d tree of sites, in which each leaf is one QueryBatch. Unlike SiteIndex it exposes its nodes, so that one
/// traversal serves a whole batch, and a node can be counted or summed without visiting its units.
///
/// A row is an index into the tree's own order of the units. That order depends on the input order only among
/// coincident sites.
class KdTree {
 public:
  /// The squared chords from a position to the nearest and the farthest point of a node's bounding box.
  struct SquaredChordRange {
    double min = 0;
    double max = 0;
  };

  struct Node {
    /// The corners of the bounding box.
    Position low{};
    Position high{};
    /// The node contains the rows [`begin`, `end`).
    int begin = 0;
    int end = 0;
    /// The second child has the next index. It is 0 for a leaf.
    int first_child = 0;

    [[nodiscard]] int size() const { return end - begin; }
    [[nodiscard]] bool is_leaf() const { return first_child == 0; }
    /// Returns the square of half the diagonal of the bounding box.
    [[nodiscard]] double get_squared_radius() const { return compute_squared_chord(low, high) / 4; }
    [[nodiscard]] Position get_center() const {
      return {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2};
    }
    [[nodiscard]] SquaredChordRange compute_squared_chord_range(const Position& position) const {
      SquaredChordRange range;
      for (int axis = 0; axis < 3; ++axis) {
        const double near_offset = std::max(low[axis] - position[axis], position[axis] - high[axis]);
        const double far_offset = std::min(low[axis] - position[axis], position[axis] - high[axis]);
        // This is max(near_offset, 0)² without a branch.
        range.min += near_offset * (near_offset + std::abs(near_offset)) / 2;
        range.max += far_offset * far_offset;
      }
      return range;
    }
    /// These two are the ends of compute_squared_chord_range() for each query of `batch`.
    [[nodiscard]] EIGEN_ALWAYS_INLINE SimdBatch compute_min_squared_chords(const QueryBatch& batch) const {
      SimdBatch sum = SimdBatch::Zero();
      for (int axis = 0; axis < 3; ++axis) {
        sum += (low[axis] - batch.coordinates[axis]).max(batch.coordinates[axis] - high[axis]).max(0.0).square();
      }
      return sum;
    }
    [[nodiscard]] EIGEN_ALWAYS_INLINE SimdBatch compute_max_squared_chords(const QueryBatch& batch) const {
      SimdBatch sum = SimdBatch::Zero();
      for (int axis = 0; axis < 3; ++axis) {
        sum += (high[axis] - batch.coordinates[axis]).max(batch.coordinates[axis] - low[axis]).square();
      }
      return sum;
    }
  };

  /// Builds the tree of `units`, which are indices into `all_sites`. `units` must not be empty.
  KdTree(const Sites& all_sites, std::span<const int> units, const Execution& execution);

  [[nodiscard]] Index size() const { return std::ssize(unit_of_row); }
  [[nodiscard]] Index get_batch_count() const { return (size() + kBatchWidth - 1) / kBatchWidth; }
  [[nodiscard]] QueryBatch get_batch(Index batch_index, QueryKind kind = QueryKind::kTrainingUnits) const;
  /// Returns the indices of a spatially stratified, deterministic sample of up to `max_batch_count` batches.
  [[nodiscard]] std::vector<Index> sample_batches(Index max_batch_count) const;
  /// Returns the rows of `values` for the units of the tree, in tree order. `values` has one row for each of all units.
  [[nodiscard]] RowMatrix select_rows(const RowMatrix& values) const {
    return values(unit_of_row, Eigen::placeholders::all);
  }

  /// These three are indexed by row.
  std::vector<int> unit_of_row;
  Sites sites;
  std::vector<Position> positions;
  /// In breadth-first order. Level l consists of the nodes [`level_offsets[l]`, `level_offsets[l + 1]`).
  std::vector<Node> nodes;
  std::vector<int> level_offsets;

 private:
  /// Creates `nodes` and `level_offsets`, which depend only on the number of units.
  void create_nodes();
  /// Assigns the units to rows, and sets the bounding boxes of the leaves.
  void partition_units(const Sites& all_sites, std::span<const int> units, const Execution& execution);
  void compute_inner_node_bounds();
};

}  // namespace indicarta::gwpca
