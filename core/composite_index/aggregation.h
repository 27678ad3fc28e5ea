#pragma once

#include <span>
#include <vector>

#include "core/composite_index/index_model.h"

namespace indicarta {

/// Aggregates the children of each aggregate of a tree.
///
/// It works on terms. The term of a node is its score or, if its parent is a geometric mean, the logarithm of that.
/// The result for a unit is bitwise independent of its row index.
class Aggregator {
 public:
  /// The maximum number of rows in one call. A block of this size stays in the L1 cache.
  static constexpr Index kBlockSize = 256;

  /// Each weight of `model` is multiplied by the node's element of `weight_factors`, unless that is empty. The weights
  /// of an aggregate keep their total, and an aggregate whose children all have weight 0 gets weight 0.
  explicit Aggregator(const CompositeIndexModel& model, const Vector& weight_factors = {});

  /// Returns whether `aggregate` has a child with a positive weight.
  [[nodiscard]] bool has_children(int aggregate) const { return !aggregates_[aggregate].children.empty(); }
  /// Returns the factor of the term of `child` in the value of its parent, without AMPI's penalty.
  [[nodiscard]] double get_weight(int parent, int child) const;

  /// Writes the value of `aggregate`, or its logarithm for a geometric mean, to `result`. Element c of `terms` points
  /// to as many terms of the child c.
  void aggregate_block(int aggregate, std::span<const double* const> terms, std::span<double> result) const;

 private:
  struct WeightedChild {
    int node;
    double weight;
  };
  struct Aggregate {
    std::vector<WeightedChild> children;
    /// The factor of AMPI's penalty: 1 or -1, or 0 for the other aggregations.
    double penalty_sign = 0;
  };

  /// One element for each node.
  std::vector<Aggregate> aggregates_;
};

/// Replaces `values` by their logarithms, or by their exponentials, so that they are logarithms if `to_logarithms`.
/// A negative value counts as 0. A fit rejects it, but a simulation may produce one outside the base rows.
void convert_terms(bool from_logarithms, bool to_logarithms, std::span<double> values);

}  // namespace indicarta
