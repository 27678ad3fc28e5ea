#include <algorithm>
#include <array>

#include "core/clustering/hierarchical/agglomeration.h"
#include "core/clustering/hierarchical/tree_builders.h"
#include "core/clustering/packed_points.h"

namespace indicarta::clustering {
namespace {

/// A unit's nearest units among those with a lower index, in ascending order of squared distance. With six, a unit
/// seldom has to search twice. The size does not affect results.
using NeighborCache = std::array<NeighborCandidate, 6>;

/// Applies the Lance-Williams recurrence to a partial distance matrix, which omits the distances between two units
/// because they can be recomputed from the points.
///
/// The clusters occupy slots in ascending order of node, so the unmerged units come first. Only a merged cluster has a
/// matrix row, which holds its distances to the slots before it. With c merged clusters there are at most n - 2c units,
/// so the rows hold at most n^2 / 6 values, a third of the triangular matrix. Slots that were removed since the last
/// compact_storage() add up to a third to that.
class PartialDistanceMatrix final : public ActiveClusters {
 public:
  PartialDistanceMatrix(const RowMatrix& points, const Eigen::ArrayXd& multiplicities, Linkage linkage,
                        const Execution& execution)
      : points_(points),
        linkage_(linkage),
        execution_(execution),
        size_of_node_(multiplicities.replicate(2, 1)),
        node_of_slot_(make_index_range(points.rows())),
        slot_of_node_(make_index_range(2 * points.rows())),
        unit_points_(points, node_of_slot_),
        matrix_rows_(points.rows()),
        removed_mask_(Eigen::ArrayXd::Zero(2 * points.rows() + kBatchWidth)),
        first_distances_(removed_mask_),
        second_distances_(removed_mask_),
        neighbor_caches_(points.rows()) {
    execution.parallel_for_blocks(points.rows(), 2 * kBatchWidth,
                                  [&](Index begin, Index end, int) { fill_neighbor_caches(begin, end); });
  }

  [[nodiscard]] NeighborCandidate find_nearest(int node) const override {
    const Index slot = slot_of_node_[node];
    if (is_unit_slot(slot)) {
      const NeighborCandidate nearest = find_nearest_lower_unit(node);
      return {.cost = std::sqrt(nearest.cost), .node = nearest.node};
    }
    NeighborCandidate nearest;
    for (Index batch = 0; batch < count_batches(slot); ++batch) {
      const SimdBatch costs = get_batch(matrix_rows_[slot], batch) + get_batch(removed_mask_, batch);
      if (costs.minCoeff() >= nearest.cost) continue;
      for (Index lane = 0; lane < kBatchWidth; ++lane) {
        if (costs(lane) < nearest.cost) {
          nearest = {.cost = costs(lane), .node = node_of_slot_[batch * kBatchWidth + lane]};
        }
      }
    }
    return nearest;
  }

  void merge_clusters(int first_node, int second_node, int merged_node) override {
    const auto slot_count = static_cast<int>(node_of_slot_.size());
    Eigen::ArrayXd merged_row = compute_merged_row(first_node, second_node);
    size_of_node_(merged_node) = size_of_node_(first_node) + size_of_node_(second_node);
    remove_slot(slot_of_node_[first_node]);
    remove_slot(slot_of_node_[second_node]);
    slot_of_node_[merged_node] = slot_count;
    node_of_slot_.push_back(merged_node);
    merged_slots_.push_back(slot_count);
    matrix_rows_.push_back(std::move(merged_row));
    if (kSlotsPerRemovedSlot * removed_count_ > slot_count) compact_storage();
  }

 private:
  static constexpr int kNoSlot = -1;
  /// The storage is compacted when more than one slot in this many is removed, which bounds the wasted memory.
  static constexpr Index kSlotsPerRemovedSlot = 5;

  /// Returns a row of `length` uninitialized values, padded with infinity to a multiple of kBatchWidth.
  static Eigen::ArrayXd allocate_row(Index length) {
    Eigen::ArrayXd row(get_padded_size(length));
    row.tail(row.size() - length).setConstant(kInfinity);
    return row;
  }

  [[nodiscard]] bool is_unit_slot(Index slot) const { return slot < unit_points_.size(); }
  [[nodiscard]] const double* get_unit_point(Index slot) const { return points_.row(node_of_slot_[slot]).data(); }

  /// Returns the squared distances from the units in two slots to the units of `batch`.
  [[nodiscard]] std::array<SimdBatch, 2> compute_squared_distances(Index first_slot, Index second_slot,
                                                                   Index batch) const {
    return unit_points_.compute_squared_distances<2>({batch, batch},
                                                     {get_unit_point(first_slot), get_unit_point(second_slot)});
  }

  /// Inserts the units of `batch` that precede `slot` into `cache`, where they are nearer than its last entry.
  void update_neighbor_cache(NeighborCache& cache, Index slot, Index batch, const SimdBatch& squared_distances) const {
    if (squared_distances.minCoeff() >= cache.back().cost) return;
    for (Index lane = 0; lane < std::min<Index>(kBatchWidth, slot - batch * kBatchWidth); ++lane) {
      if (squared_distances(lane) >= cache.back().cost) continue;
      cache.back() = {.cost = squared_distances(lane), .node = node_of_slot_[batch * kBatchWidth + lane]};
      const auto last = cache.end() - 1;
      std::rotate(std::upper_bound(cache.begin(), last, *last), last, cache.end());
    }
  }

  /// Fills the caches of the units in [`begin`, `end`). It runs before any merge, when each unit's slot is its index.
  /// The batch loop is outermost, so that all these units use a batch while it is in the L1 cache.
  void fill_neighbor_caches(Index begin, Index end) {
    for (Index batch = 0; batch < count_batches(end - 1); ++batch) {
      for (Index unit = begin; unit < end; unit += 2) {
        const auto squared_distances = compute_squared_distances(unit, std::min(unit + 1, end - 1), batch);
        update_neighbor_cache(neighbor_caches_[unit], unit, batch, squared_distances[0]);
        if (unit + 1 < end) update_neighbor_cache(neighbor_caches_[unit + 1], unit + 1, batch, squared_distances[1]);
      }
    }
  }

  /// Returns the nearest unmerged unit with a lower index than `unit`. The cost is the squared distance.
  [[nodiscard]] NeighborCandidate find_nearest_lower_unit(int unit) const {
    for (const NeighborCandidate& candidate : neighbor_caches_[unit]) {
      if (candidate.node == Partition::kNone || slot_of_node_[candidate.node] != kNoSlot) return candidate;
    }
    const Index slot = slot_of_node_[unit];
    NeighborCache cache;
    for (Index batch = 0; batch < count_batches(slot); ++batch) {
      update_neighbor_cache(cache, slot, batch,
                            unit_points_.compute_squared_distances(batch, points_.row(unit).data()));
    }
    return cache.front();
  }

  /// Sets `first_distances_` and `second_distances_` to the distances from the two slots to every slot. The distances
  /// from a slot to itself and to removed slots are unspecified.
  void load_distances(Index first_slot, Index second_slot) {
    // Two units share one pass over the points.
    const bool are_both_units = is_unit_slot(first_slot) && is_unit_slot(second_slot);
    if (are_both_units) {
      for (Index batch = 0; batch < unit_points_.get_batch_count(); ++batch) {
        const auto squared_distances = compute_squared_distances(first_slot, second_slot, batch);
        get_batch(first_distances_, batch) = compute_square_roots(squared_distances[0]);
        get_batch(second_distances_, batch) = compute_square_roots(squared_distances[1]);
      }
    }
    for (const auto& [slot, distances] :
         {std::pair(first_slot, &first_distances_), std::pair(second_slot, &second_distances_)}) {
      if (!is_unit_slot(slot)) {
        distances->head(slot) = matrix_rows_[slot].head(slot);
      } else if (!are_both_units) {
        unit_points_.compute_distances(get_unit_point(slot), unit_points_.size(), *distances);
      }
      // The distances to later merged clusters are in the rows of those clusters.
      const std::span later_slots(std::ranges::upper_bound(merged_slots_, slot), merged_slots_.end());
      for (const int later_slot : later_slots) (*distances)(later_slot) = matrix_rows_[later_slot](slot);
    }
  }

  /// Returns the distances from the union of two clusters to every slot, by the Lance-Williams recurrence.
  Eigen::ArrayXd compute_merged_row(int first_node, int second_node) {
    const Index slot_count = std::ssize(node_of_slot_);
    load_distances(slot_of_node_[first_node], slot_of_node_[second_node]);
    const auto first = first_distances_.head(slot_count);
    const auto second = second_distances_.head(slot_count);
    Eigen::ArrayXd row = allocate_row(slot_count);
    if (linkage_ == Linkage::kComplete) {
      row.head(slot_count) = first.max(second);
    } else {
      const double weight = get_merge_weight(linkage_, size_of_node_(first_node), size_of_node_(second_node));
      // Rounding error must not put the weighted mean below both of its terms, or heights could decrease.
      row.head(slot_count) = (weight * first + (1 - weight) * second).max(first.min(second));
    }
    return row;
  }

  void remove_slot(Index slot) {
    if (is_unit_slot(slot)) {
      unit_points_.mark_removed(slot);
    } else {
      merged_slots_.erase(std::ranges::lower_bound(merged_slots_, slot));
    }
    slot_of_node_[node_of_slot_[slot]] = kNoSlot;
    matrix_rows_[slot] = {};
    removed_mask_(slot) = kInfinity;
    ++removed_count_;
  }

  /// Deletes the removed slots from all arrays, and renumbers the other slots in the same order.
  void compact_storage() {
    // `old_slots[slot]` is the previous index of the new `slot`.
    auto old_slots = make_index_range(std::ssize(node_of_slot_));
    std::erase_if(old_slots, [&](int slot) { return removed_mask_(slot) > 0; });
    const Index unit_count = std::ssize(old_slots) - std::ssize(merged_slots_);
    for (int slot = 0; slot < std::ssize(old_slots); ++slot) {
      node_of_slot_[slot] = node_of_slot_[old_slots[slot]];
      slot_of_node_[node_of_slot_[slot]] = slot;
      if (slot < unit_count) continue;
      const Eigen::ArrayXd old_row = std::move(matrix_rows_[old_slots[slot]]);
      Eigen::ArrayXd row = allocate_row(slot);
      for (Index column = 0; column < slot; ++column) row(column) = old_row(old_slots[column]);
      matrix_rows_[slot] = std::move(row);
      merged_slots_[slot - unit_count] = slot;
      execution_.throw_if_cancelled();
    }
    node_of_slot_.resize(old_slots.size());
    matrix_rows_.resize(old_slots.size());
    unit_points_ = PackedPoints(points_, std::span(node_of_slot_).first(unit_count));
    removed_mask_.setZero();
    removed_count_ = 0;
  }

  const RowMatrix& points_;
  Linkage linkage_;
  Execution execution_;
  Eigen::ArrayXd size_of_node_;
  std::vector<int> node_of_slot_;
  /// This is kNoSlot for a node that has been merged into another.
  std::vector<int> slot_of_node_;
  /// The points of the unit slots, indexed by slot.
  PackedPoints unit_points_;
  /// The matrix row of each slot. It is empty for units and for removed slots.
  std::vector<Eigen::ArrayXd> matrix_rows_;
  /// The slots that have a matrix row, in ascending order.
  std::vector<int> merged_slots_;
  /// This is infinite for removed slots and 0 for the others, so adding it to a row excludes the removed slots.
  Eigen::ArrayXd removed_mask_;
  Index removed_count_ = 0;
  /// The output buffers of load_distances().
  Eigen::ArrayXd first_distances_;
  Eigen::ArrayXd second_distances_;
  /// The cache of each unit.
  std::vector<NeighborCache> neighbor_caches_;
};

}  // namespace

MergeTree build_matrix_linkage_tree(const RowMatrix& points, const Eigen::ArrayXd& multiplicities, Linkage linkage,
                                    const Execution& execution) {
  constexpr double kInitializationProgress = 0.15;
  PartialDistanceMatrix clusters(points, multiplicities, linkage,
                                 execution.with_progress_range(0, kInitializationProgress));
  return agglomerate_clusters(clusters, static_cast<int>(points.rows()),
                              execution.with_progress_range(kInitializationProgress, 1));
}

double estimate_matrix_linkage_bytes(Index row_count) {
  // PartialDistanceMatrix holds at most (4 / 3) (n^2 / 6) values of 8 bytes, which is rounded up to 2 n^2 bytes.
  return 2 * static_cast<double>(row_count) * static_cast<double>(row_count);
}

}  // namespace indicarta::clustering
