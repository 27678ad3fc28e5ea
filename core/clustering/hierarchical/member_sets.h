#pragma once

#include <memory>
#include <utility>

#include "core/clustering/hierarchical/tree_builders.h"
#include "core/clustering/packed_points.h"

namespace indicarta::clustering {

/// Clusters as linked lists of their members, for complete, average, weighted and single linkage without a distance
/// matrix. A cluster is identified by its slot. Initially, slot i holds the singleton of row i.
///
/// A height is a reduction over all pairs of members: a weighted sum of distances for average and weighted linkage, and
/// the minimum or maximum of squared distances for single and complete linkage.
template <Linkage kLinkage>
class MemberSets {
 public:
  MemberSets(const RowMatrix& points, const Execution& execution)
      : points_(points), execution_(execution.without_progress()), members_(points.rows()), clusters_(points.rows()) {
    for (int unit = 0; unit < points.rows(); ++unit) clusters_[unit].head = unit;
  }

  /// Returns the height at which the clusters in two slots would merge.
  [[nodiscard]] double compute_height(int first_slot, int second_slot) const {
    const bool is_second_larger = clusters_[first_slot].size < clusters_[second_slot].size;
    const Cluster& larger = clusters_[is_second_larger ? second_slot : first_slot];
    const Cluster& smaller = clusters_[is_second_larger ? first_slot : second_slot];
    const double reduction =
        larger.packed ? reduce_packed_pairs(*larger.packed, smaller) : reduce_listed_pairs(larger, smaller);
    return kIsMean ? reduction / (larger.total_weight * smaller.total_weight) : std::sqrt(reduction);
  }

  /// Returns the height between a third cluster and the union of two slots, given its height with each of them. This is
  /// the Lance-Williams recurrence, and it must be called before the two are merged.
  [[nodiscard]] double combine_heights(int first_slot, int second_slot, double first_height,
                                       double second_height) const {
    if constexpr (kIsMean) {
      const double second_weight = get_merge_weight(kLinkage, clusters_[second_slot].size, clusters_[first_slot].size);
      return first_height + second_weight * (second_height - first_height);
    } else {
      return reduce_values(first_height, second_height);
    }
  }

  /// Moves the members of `removed_slot` to `kept_slot`.
  void merge_slots(int kept_slot, int removed_slot) {
    Cluster& larger = clusters_[kept_slot];
    Cluster smaller = std::move(clusters_[removed_slot]);
    if (larger.size < smaller.size) std::swap(larger, smaller);
    if constexpr (kLinkage == Linkage::kWeighted) {
      if (larger.total_weight > kMaxTotalWeight) rescale_weights(larger, 1);
      rescale_weights(smaller, larger.total_weight);
    }
    if (larger.packed) pack_members(smaller, *larger.packed);
    int tail = smaller.head;
    while (members_[tail].next != kEndOfList) tail = members_[tail].next;
    members_[tail].next = larger.head;
    larger.head = smaller.head;
    larger.size += smaller.size;
    larger.total_weight += smaller.total_weight;
    if (!larger.packed && larger.size >= kMinPackedSize) {
      larger.packed = std::make_unique<PackedMembers>(PackedMembers{.points = PackedPoints(0, points_.cols())});
      pack_members(larger, *larger.packed);
    }
  }

 private:
  static constexpr bool kIsMean = kLinkage == Linkage::kAverage || kLinkage == Linkage::kWeighted;
  /// The identity element of reduce_values().
  static constexpr double kIdentity = kLinkage == Linkage::kSingle ? kInfinity : 0;
  static constexpr int kEndOfList = -1;

  /// From this size on, a cluster has a packed copy of its members. The value is empirical: a smaller cluster fills too
  /// few lanes of a batch to gain from SIMD.
  static constexpr int kMinPackedSize = 6;
  /// The number of pairs in one parallel task. It sets the order of summation, so it is the same for any thread count.
  static constexpr Index kPairsPerTask = 1 << 17;
  /// A reduction over at most this many batches does not check for cancellation.
  static constexpr Index kMaxUncheckedBatchCount = 16;

  /// With weighted linkage the total weight doubles in every merge, so it is reset to 1 above kMaxTotalWeight to
  /// prevent overflow. A member's weight is at least kMinMemberWeight, so that a product of two is not subnormal, which
  /// is slow.
  static constexpr double kMaxTotalWeight = 1e50;
  static constexpr double kMinMemberWeight = 1e-100;

  struct Member {
    int next = kEndOfList;
    double weight = 1;
  };
  /// The unused lanes of the last batch repeat a member with weight 0, so they change no sum, minimum or maximum.
  struct PackedMembers {
    PackedPoints points;
    std::vector<double> weights;
  };
  struct Cluster {
    int head = kEndOfList;
    int size = 1;
    double total_weight = 1;
    std::unique_ptr<PackedMembers> packed;
  };

  static double reduce_values(double first, double second) {
    if constexpr (kIsMean) return first + second;
    return kLinkage == Linkage::kSingle ? std::min(first, second) : std::max(first, second);
  }
  static SimdBatch reduce_values(const SimdBatch& first, const SimdBatch& second) {
    if constexpr (kIsMean) return first + second;
    return kLinkage == Linkage::kSingle ? SimdBatch(first.min(second)) : SimdBatch(first.max(second));
  }
  static double reduce_lanes(const SimdBatch& values) {
    if constexpr (kIsMean) return values.sum();
    return kLinkage == Linkage::kSingle ? values.minCoeff() : values.maxCoeff();
  }

  [[nodiscard]] double reduce_listed_pairs(const Cluster& first, const Cluster& second) const {
    double reduction = kIdentity;
    for (int i = first.head; i != kEndOfList; i = members_[i].next) {
      for (int j = second.head; j != kEndOfList; j = members_[j].next) {
        const double squared_distance = compute_squared_distance(points_, i, j);
        reduction =
            reduce_values(reduction, kIsMean ? members_[i].weight * members_[j].weight * std::sqrt(squared_distance)
                                             : squared_distance);
      }
    }
    return reduction;
  }

  /// Reduces the pairs between the batches [`begin`, `end`) of `packed` and the members of `other`.
  [[nodiscard]] double reduce_batches(const PackedMembers& packed, Index begin, Index end, const Cluster& other) const {
    SimdBatch reduction = SimdBatch::Constant(kIdentity);
    for (Index batch = begin; batch < end; ++batch) {
      SimdBatch batch_reduction = SimdBatch::Constant(kIdentity);
      for (int i = other.head; i != kEndOfList; i = members_[i].next) {
        const SimdBatch squared_distances = packed.points.compute_squared_distances(batch, points_.row(i).data());
        const SimdBatch terms =
            kIsMean ? SimdBatch(members_[i].weight * compute_square_roots(squared_distances)) : squared_distances;
        batch_reduction = reduce_values(batch_reduction, terms);
      }
      if constexpr (kIsMean) batch_reduction *= SimdBatch::Map(&packed.weights[batch * kBatchWidth]);
      reduction = reduce_values(reduction, batch_reduction);
    }
    return reduce_lanes(reduction);
  }

  /// Reduces all pairs between `packed` and `other`, in parallel if there are more than kPairsPerTask.
  [[nodiscard]] double reduce_packed_pairs(const PackedMembers& packed, const Cluster& other) const {
    const Index batch_count = packed.points.get_batch_count();
    if (packed.points.size() * other.size <= kPairsPerTask) {
      if (batch_count > kMaxUncheckedBatchCount) execution_.throw_if_cancelled();
      return reduce_batches(packed, 0, batch_count, other);
    }
    const Index batches_per_task = 1 + kPairsPerTask / kBatchWidth / other.size;
    std::vector<double> task_reductions(batch_count / batches_per_task + 1, kIdentity);
    execution_.parallel_for_blocks(batch_count, batches_per_task, [&](Index begin, Index end, int) {
      task_reductions[begin / batches_per_task] = reduce_batches(packed, begin, end, other);
    });
    double reduction = kIdentity;
    for (const double task_reduction : task_reductions) reduction = reduce_values(reduction, task_reduction);
    return reduction;
  }

  /// Appends the members of `cluster` to `packed`.
  void pack_members(const Cluster& cluster, PackedMembers& packed) const {
    for (int i = cluster.head; i != kEndOfList; i = members_[i].next) {
      const Index index = packed.points.size();
      packed.points.push_back(points_.row(i).data());
      if (index % kBatchWidth == 0) {
        for (Index lane = 1; lane < kBatchWidth; ++lane) packed.points[index + lane] = points_.row(i);
        packed.weights.resize(index + kBatchWidth);
      }
      packed.weights[index] = members_[i].weight;
    }
  }

  /// Scales the members' weights so that they sum to `total_weight`, and discards the outdated packed copy.
  void rescale_weights(Cluster& cluster, double total_weight) {
    for (int i = cluster.head; i != kEndOfList; i = members_[i].next) {
      members_[i].weight = std::max(members_[i].weight * (total_weight / cluster.total_weight), kMinMemberWeight);
    }
    cluster.total_weight = total_weight;
    cluster.packed.reset();
  }

  const RowMatrix& points_;
  Execution execution_;
  /// The list node of each unit.
  std::vector<Member> members_;
  /// The cluster in each slot.
  std::vector<Cluster> clusters_;
};

}  // namespace indicarta::clustering
