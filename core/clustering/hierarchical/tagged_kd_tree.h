#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/base/execution.h"
#include "core/clustering/hierarchical/neighbor_candidate.h"
#include "core/clustering/packed_points.h"

namespace indicarta::clustering {

/// A k-d tree for exact nearest-neighbor searches among points that can be replaced and removed. The cost of a neighbor
/// depends on its distance and on its tag, which is a non-negative number.
///
/// The points are stored in slots. A leaf is one batch of slots, a leaf group is kBatchWidth leaves, and every higher
/// node has kBatchWidth children too. Leaves are in single precision, which halves the memory that a search reads, and
/// relative to a point of their leaf group, which preserves significant digits. They only exclude rows, with a margin
/// for rounding error; the cost of every other row is computed in double precision.
class TaggedKdTree {
 public:
  /// The maximum number of rows in one call of find_nearest_for_rows(). It is the number of bits of a QueryMask.
  static constexpr int kMaxQueryCount = 64;

  /// Indexes the given `rows` of `points`. `points` and `tags` must outlive the tree, which keeps reading them.
  TaggedKdTree(const RowMatrix& points, const Eigen::ArrayXd& tags, std::vector<int> rows, const Execution& execution);

  /// Returns the number of slots, including those of removed rows.
  [[nodiscard]] Index get_slot_count() const { return std::ssize(row_of_slot_); }
  /// Returns the slot of `row`. Nearby points tend to have nearby slots.
  [[nodiscard]] int get_slot(int row) const { return slot_of_row_[row]; }
  /// Returns the rows in the tree, in slot order.
  [[nodiscard]] std::vector<int> list_rows() const;
  void remove_row(int row);
  /// Stores `new_row` in the slot of `old_row`. It must lie within the bounding box of the initial rows, and should be
  /// near `old_row`, because the bounding boxes of the nodes only grow.
  void replace_row(int old_row, int new_row);
  /// Reads every tag again. It must be called after the tag of a row in the tree has changed.
  void reload_tags();

  /// Returns the row other than `row` with the lowest cost, or `best` if no row is less than `best`.
  ///
  /// The cost of a row is `cost_function(squared_distance, tag, tag)`, which must be proportional to the squared
  /// distance, or infinite. `cost_function` is also called with batches, and with the minimum and maximum tags of
  /// bounding boxes. It must then return a lower bound on the cost of every point in the box.
  template <typename CostFunction>
  [[nodiscard]] NeighborCandidate find_nearest(int row, const CostFunction& cost_function,
                                               NeighborCandidate best = {}) const {
    Query<CostFunction> query = make_query(row, cost_function, best);
    run_queries(std::span(&query, 1));
    return query.best;
  }

  /// Sets `nearest[row]` to `find_nearest(row, make_cost_function(row))` for each of up to kMaxQueryCount `rows`, which
  /// should have nearby slots. The queries traverse the tree together, so each leaf group is fetched from memory once.
  template <typename CostFunctionFactory>
  void find_nearest_for_rows(std::span<const int> rows, const CostFunctionFactory& make_cost_function,
                             std::vector<NeighborCandidate>& nearest) const {
    std::vector<Query<decltype(make_cost_function(0))>> queries;
    queries.reserve(rows.size());
    for (const int row : rows) queries.push_back(make_query(row, make_cost_function(row), {}));
    run_queries(std::span(queries));
    for (const auto& query : queries) nearest[query.row] = query.best;
  }

 private:
  using FloatBatch = BasicPackedPoints<float>::Batch;
  /// Bit i represents query i.
  using QueryMask = std::uint64_t;

  /// The number of slots in a leaf group.
  static constexpr Index kLeafGroupSize = Index{kBatchWidth} * kBatchWidth;
  static constexpr Index kNoLane = -1;
  static constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();

  /// Rounding the coordinates changes a distance d from the query point q by up to 2^-24 (2 |q| + d). A squared
  /// distance in single precision is therefore at most kErrorFactor d^2 + kErrorPerSquaredNorm |q|^2, which also allows
  /// for the rounding of sums and tags. kMinErrorMargin covers underflow.
  static constexpr double kErrorFactor = 1.002;
  static constexpr float kErrorPerSquaredNorm = 2e-11F;
  static constexpr float kMinErrorMargin = 1e-30F;
  /// A cost limit must be finite in single precision, so that it excludes slots whose cost is infinite.
  static constexpr double kMaxCostLimit = 1e30;

  /// The bounding boxes and tag ranges of one level. On level 0, element i bounds leaf i. On a higher level, it bounds
  /// batch i of the level below.
  struct Level {
    PackedPoints min_corners;
    PackedPoints max_corners;
    Eigen::ArrayXd min_tags;
    Eigen::ArrayXd max_tags;
  };

  template <typename CostFunction>
  struct Query {
    int row;
    CostFunction cost_function;
    NeighborCandidate best;
    /// A row is excluded if its single-precision cost exceeds this.
    float cost_limit;
    /// The query point in the coordinates of the current leaf group, and the error margin of its squared distances.
    Eigen::RowVectorXf local_point;
    float error_margin;
  };

  template <typename CostFunction>
  [[nodiscard]] Query<CostFunction> make_query(int row, const CostFunction& cost_function,
                                               const NeighborCandidate& best) const {
    return {.row = row, .cost_function = cost_function, .best = best, .cost_limit = compute_cost_limit(best)};
  }
  /// Returns the cost of `best` on the scale of the leaves, increased by the bound on the relative error.
  [[nodiscard]] float compute_cost_limit(const NeighborCandidate& best) const {
    return static_cast<float>(std::min(best.cost * scale_ * scale_ * kErrorFactor, kMaxCostLimit));
  }
  [[nodiscard]] auto compute_local_point(int row, Index leaf_group) const {
    return ((points_->row(row) - origins_.row(leaf_group)) * scale_).cast<float>();
  }

  template <typename CostFunction>
  void set_leaf_group(Query<CostFunction>& query, Index leaf_group) const {
    query.local_point = compute_local_point(query.row, leaf_group);
    query.error_margin = kErrorPerSquaredNorm * query.local_point.squaredNorm() + kMinErrorMargin;
  }

  /// Returns the single-precision costs of the slots of `leaf`, which must be in the query's current leaf group.
  template <typename CostFunction>
  [[nodiscard]] FloatBatch estimate_leaf_costs(const Query<CostFunction>& query, Index leaf) const {
    const FloatBatch tags = get_batch(leaf_tags_, leaf);
    const FloatBatch squared_distances =
        leaves_.compute_squared_distances(leaf, query.local_point.data()) - query.error_margin;
    return query.cost_function(squared_distances, tags, tags);
  }

  /// Computes the exact costs of the rows of `leaf` in ascending order of `estimated_costs`, until the rest are
  /// excluded.
  template <typename CostFunction>
  void search_leaf(Query<CostFunction>& query, Index leaf, FloatBatch estimated_costs) const {
    while (true) {
      const float min_cost = estimated_costs.minCoeff();
      if (min_cost > query.cost_limit) return;
      const float* first_lane = estimated_costs.data();
      const Index lane = std::find(first_lane, first_lane + kBatchWidth, min_cost) - first_lane;
      estimated_costs(lane) = kFloatInfinity;
      const int row = row_of_slot_[leaf * kBatchWidth + lane];
      const double tag = (*tags_)(row);
      const double cost = query.cost_function(compute_squared_distance(*points_, query.row, row), tag, tag);
      query.best = std::min(query.best, {.cost = cost, .node = row});
      query.cost_limit = compute_cost_limit(query.best);
    }
  }

  /// Returns a lower bound on the cost of the points in each bounding box of one `batch` of `level`.
  template <typename CostFunction>
  [[nodiscard]] SimdBatch compute_box_bounds(const Query<CostFunction>& query, Index level, Index batch) const {
    const Level& boxes = levels_[level];
    const double* point = points_->row(query.row).data();
    SimdBatch squared_distances = SimdBatch::Zero();
    for (Index j = 0; j < points_->cols(); ++j) {
      const SimdBatch& lower = boxes.min_corners.get_coordinates(batch, j);
      const SimdBatch& upper = boxes.max_corners.get_coordinates(batch, j);
      squared_distances += (lower.max(upper.min(point[j])) - point[j]).square();
    }
    return query.cost_function(squared_distances, SimdBatch(get_batch(boxes.min_tags, batch)),
                               SimdBatch(get_batch(boxes.max_tags, batch)));
  }

  /// Searches the leaves of `leaf_group`, except the one in `skipped_lane`.
  template <typename CostFunction>
  void search_leaf_group(Query<CostFunction>& query, Index leaf_group, Index skipped_lane) const {
    const SimdBatch bounds = compute_box_bounds(query, 0, leaf_group);
    // The leaves that cannot be pruned are listed without a branch, which would often be mispredicted.
    std::array<int, kBatchWidth> lanes{};
    int lane_count = 0;
    for (int lane = 0; lane < kBatchWidth; ++lane) {
      lanes[lane_count] = lane;
      lane_count += static_cast<int>(bounds(lane) <= query.best.cost) & static_cast<int>(lane != skipped_lane);
    }
    if (lane_count == 0) return;
    set_leaf_group(query, leaf_group);
    // Most leaf groups contain no better row, and one test of the minimum over all their leaves shows that.
    std::array<FloatBatch, kBatchWidth> estimated_costs;
    FloatBatch min_costs = FloatBatch::Constant(kFloatInfinity);
    for (int i = 0; i < lane_count; ++i) {
      estimated_costs[i] = estimate_leaf_costs(query, leaf_group * kBatchWidth + lanes[i]);
      min_costs = min_costs.min(estimated_costs[i]);
    }
    if (min_costs.minCoeff() > query.cost_limit) return;
    for (int i = 0; i < lane_count; ++i) search_leaf(query, leaf_group * kBatchWidth + lanes[i], estimated_costs[i]);
  }

  /// Searches the subtrees of one `batch` of `level`, which must be at least 1, for the queries in `active_queries`.
  /// It skips the subtree in `skipped_lane`, and each query's own leaf group.
  template <typename CostFunction>
  void search_subtrees(std::span<Query<CostFunction>> queries, QueryMask active_queries, Index level, Index batch,
                       Index skipped_lane) const {
    Eigen::Array<double, kBatchWidth, kMaxQueryCount> bounds;
    std::array<QueryMask, kBatchWidth> queries_of_lane{};
    for (QueryMask remaining = active_queries; remaining != 0; remaining &= remaining - 1) {
      const int i = std::countr_zero(remaining);
      bounds.col(i) = compute_box_bounds(queries[i], level, batch);
      const double best_cost = queries[i].best.cost;
      for (int lane = 0; lane < kBatchWidth; ++lane) {
        queries_of_lane[lane] |= static_cast<QueryMask>(bounds(lane, i) <= best_cost) << i;
      }
    }
    for (int lane = 0; lane < kBatchWidth; ++lane) {
      if (lane == skipped_lane) continue;
      const Index child = batch * kBatchWidth + lane;
      QueryMask child_queries = 0;
      for (QueryMask remaining = queries_of_lane[lane]; remaining != 0; remaining &= remaining - 1) {
        const int i = std::countr_zero(remaining);
        // The best cost may have decreased in the subtrees of the earlier lanes.
        if (bounds(lane, i) > queries[i].best.cost) continue;
        child_queries |= QueryMask{1} << i;
        if (level == 1 && child != slot_of_row_[queries[i].row] / kLeafGroupSize) {
          search_leaf_group(queries[i], child, kNoLane);
        }
      }
      if (level > 1 && child_queries != 0) search_subtrees(queries, child_queries, level - 1, child, kNoLane);
    }
  }

  /// Searches bottom-up, so that the cost limits are tight early: first each query's own leaf and leaf group, and then
  /// the other children of each ancestor of the middle query.
  template <typename CostFunction>
  void run_queries(std::span<Query<CostFunction>> queries) const {
    for (Query<CostFunction>& query : queries) {
      const Index slot = slot_of_row_[query.row];
      const Index leaf = slot / kBatchWidth;
      set_leaf_group(query, leaf / kBatchWidth);
      FloatBatch estimated_costs = estimate_leaf_costs(query, leaf);
      estimated_costs(slot % kBatchWidth) = kFloatInfinity;
      search_leaf(query, leaf, estimated_costs);
      if (!levels_.empty()) search_leaf_group(query, leaf / kBatchWidth, leaf % kBatchWidth);
    }
    const QueryMask all_queries = ~QueryMask{0} >> (kMaxQueryCount - queries.size());
    Index ancestor = slot_of_row_[queries[queries.size() / 2].row] / kLeafGroupSize;
    for (Index level = 1; level < std::ssize(levels_); ++level) {
      // On level 1 the middle query's leaf group is not skipped, because other queries may not have searched it.
      const Index skipped_lane = level == 1 ? kNoLane : ancestor % kBatchWidth;
      ancestor /= kBatchWidth;
      search_subtrees(queries, all_queries, level, ancestor, skipped_lane);
    }
  }

  /// These store the point or the tag of `row`, and expand the bounds of its ancestors to include it.
  void store_point(int row, Index slot);
  void store_tag(int row);

  const RowMatrix* points_;
  const Eigen::ArrayXd* tags_;
  /// An empty slot has the row Partition::kNone.
  std::vector<int> row_of_slot_;
  std::vector<int> slot_of_row_;
  /// The leaves store (point - origin of its leaf group) * `scale_`, whose coordinates are in [-2, 2].
  RowMatrix origins_;
  double scale_ = 1;
  BasicPackedPoints<float> leaves_;
  Eigen::ArrayXf leaf_tags_;
  std::vector<Level> levels_;
};

}  // namespace indicarta::clustering
