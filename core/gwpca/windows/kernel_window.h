#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/gwpca/windows/far_field.h"
#include "core/gwpca/windows/kernel.h"
#include "core/gwpca/windows/radius_finder.h"

namespace indicarta::gwpca {

/// What the terms of a window are.
enum class TermKind {
  /// Rows of the tree.
  kUnits,
  /// Rows of FarFieldApproximation::proxy_sums.
  kProxyPoints,
};

/// Up to MomentSums::kMaxChunkSize terms of the windows of a QueryBatch. `weights[i]` holds the weight of `rows[i]` in
/// each window.
struct TermChunk {
  TermKind kind = TermKind::kUnits;
  std::span<const int> rows;
  std::span<const SimdBatch> weights;
};

/// The size of each window of a QueryBatch, excluding the unit at its center.
struct WindowSizes {
  /// The number of units in the kernel's support, or 0 if the radius is 0. Counts above the finder's
  /// `min_neighbor_count` can be approximate.
  SimdBatch unit_counts = SimdBatch::Zero();
  SimdBatch weight_sums = SimdBatch::Zero();
  SimdBatch squared_weight_sums = SimdBatch::Zero();
  /// The number of terms, which all windows of the batch share.
  Index term_count = 0;

  /// Returns 1 for each window that contains at least `min_unit_count` units, and 0 for the others.
  [[nodiscard]] EIGEN_ALWAYS_INLINE SimdBatch make_valid_mask(Index min_unit_count) const {
    return make_positive_mask(unit_counts - (min_unit_count - 0.5));
  }
};

/// Finds the terms of the windows of a QueryBatch, and their weights. It is not thread-safe.
///
/// In kExact mode, it omits only nodes that hold less than 1e-14 of a window's weight. In kInterpolated mode, the
/// errors of a window's weights sum to less than kMaxInterpolationError of its total weight.
class WindowFinder {
 public:
  using ChunkConsumer = std::function<void(const TermChunk&)>;

  /// `min_neighbor_count` is the number of units that a valid window contains. `tree` and `far_field` must outlive the
  /// finder.
  WindowFinder(const KdTree& tree, const FarFieldApproximation& far_field, WindowOptions options,
               Index min_neighbor_count);

  /// Passes the terms to `consume_chunk`, in roughly ascending order of distance. An adaptive `bandwidth` is clamped to
  /// the size of the tree.
  WindowSizes find_terms(const QueryBatch& batch, double bandwidth, const ChunkConsumer& consume_chunk);

 private:
  /// The terms that have not yet been passed to the consumer.
  struct TermBuffer {
    explicit TermBuffer(TermKind term_kind);
    /// Passes the terms to `consume_chunk` unless there is space for `additional_count` more.
    void flush_if_full(Index additional_count, const ChunkConsumer& consume_chunk);
    void flush_terms(const ChunkConsumer& consume_chunk);

    TermKind kind;
    std::vector<int> rows;
    BatchVector weights;
    Index term_count = 0;
  };

  void set_radii(const QueryBatch& batch, double bandwidth);
  /// Replaces each squared chord in `values` by its kernel weight.
  void convert_to_weights(std::span<SimdBatch> values) const;
  /// Returns whether `node` can be omitted from all windows of the batch.
  [[nodiscard]] bool is_negligible(const KdTree::Node& node, const SimdBatch& min_squared_chords) const;
  void add_leaf(const QueryBatch& batch, const KdTree::Node& leaf);
  /// These two add the proxy points of `node`. They add nothing and return false if that would be too inaccurate.
  bool try_add_interpolated_node(const QueryBatch& batch, const KdTree::Node& node, int slot,
                                 const SimdBatch& min_squared_chords);
  bool try_add_coarse_node(const QueryBatch& batch, const KdTree::Node& node, int slot,
                           const SimdBatch& min_squared_chords);
  /// Pushes the children of `node` on the stack, so that the one nearer to `position` is visited first.
  void push_children(const KdTree::Node& node, const Position& position);

  const KdTree& tree_;
  const FarFieldApproximation& far_field_;
  WindowOptions options_;
  Index min_neighbor_count_;
  RadiusFinder radius_finder_;
  SimdBatch squared_radii_;
  SimdBatch inverse_squared_radii_;
  /// The squared chord at which the kernel's support ends.
  SimdBatch squared_supports_;
  WindowSizes sizes_;
  TermBuffer unit_terms_{TermKind::kUnits};
  TermBuffer proxy_terms_{TermKind::kProxyPoints};
  std::vector<int> node_stack_;
};

}  // namespace indicarta::gwpca
