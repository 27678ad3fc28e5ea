#pragma once

#include <span>
#include <vector>

#include "core/stats/pca.h"

/// The regime index: one score on one scale from the separate PCAs of regimes or other groups.
namespace indicarta {

struct RegimeIndex {
  /// The index of each unit. It is missing for a unit in no group.
  Vector values;
  /// Row k is w_k, the weights of the variables in group k. Its norm is from 0 to 1: the cosine between the global
  /// first component and the subspace of the group's components.
  RowMatrix weights;
};

/// Returns the global first score of each unit's reconstruction by the PCA of its own group.
///
/// Let a and μ be the first loading vector and the mean of `global_fit`, and μ_k and A_k the mean and the first
/// `component_count` loading vectors of `group_fits[k]`. The index of a row z in group k is
///
///     aᵀ (μ_k - μ) + w_kᵀ (z - μ_k),   with w_k = A_k A_kᵀ a.
///
/// A_k omits components without variance, whose directions are arbitrary. The result does not depend on the signs of
/// A_k, or on a rotation within its span. If a group's fit equals `global_fit`, its index equals the global first
/// score. A unit's index does not depend on the other rows of `z`, which need not be those that were fitted.
/// Takes O(n m) time. Throws InputError if an index overflows.
[[nodiscard]] RegimeIndex compute_regime_index(const RowMatrix& z, const Partition& partition,
                                               std::span<const PcaResult> group_fits, const PcaResult& global_fit,
                                               Index component_count);

/// The results of Ranking for an index with missing values. Each Vector has an element for each unit, which is missing
/// where the index is.
struct IndexRanking {
  /// Rank 1 is the highest.
  Vector ranks;
  Vector percentiles;
  /// Class 1 is the lowest.
  Vector classes;
  std::vector<double> class_breaks;
};

/// Ranks and classifies the non-missing `values`, of which there must be at least one, as a composite index does.
/// If `class_breaks` is empty, the classes are their deciles.
[[nodiscard]] IndexRanking rank_index(const Vector& values, std::span<const double> class_breaks = {});

}  // namespace indicarta
