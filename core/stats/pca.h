#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/base/matrix.h"
#include "core/base/partition.h"

namespace indicarta {

/// The principal components of a set of units.
struct PcaResult {
  Index unit_count = 0;
  RowVector mean;
  /// The variances of all m components, with the divisor `unit_count` - 1, in descending order. Those within rounding
  /// error of zero are exactly 0.
  Vector eigenvalues;
  /// An m × m matrix with one column for each component.
  Matrix loadings;

  /// Returns the proportion of the variance that the first `component_count` components explain. It is missing if
  /// there is no variance.
  [[nodiscard]] double get_explained_share(Index component_count) const;
  /// Returns the residual sum of squares after the mean and the first `component_count` components.
  [[nodiscard]] double get_residual_sum(Index component_count) const;
};

/// Returns the sum of (row - `center`)ᵀ (row - `center`) over the given `rows` of `z`.
[[nodiscard]] Matrix compute_scatter_matrix(const RowMatrix& z, std::span<const int> rows, const RowVector& center);

/// Returns the group size below which the loadings are considered unreliable.
///
/// With m + 1 units, the covariance matrix of m variables can have full rank. The other bound is three times the
/// q + 1 units that q components fit exactly. That factor is empirical, and trades stable loadings against small
/// groups.
[[nodiscard]] constexpr Index compute_recommended_group_size(int component_count, Index variable_count) {
  return std::max<Index>(3 * (component_count + 1), variable_count + 1);
}

/// Computes the PCA of the covariance matrix of the given `rows` of `z`, which must not be empty. The loadings have the
/// signs of orient_loadings().
[[nodiscard]] PcaResult fit_pca(const RowMatrix& z, std::span<const int> rows);
[[nodiscard]] PcaResult fit_pca(const RowMatrix& z);

/// Computes one PCA for each group of `partition`, with loadings aligned to `global_fit`. No group may be empty.
[[nodiscard]] std::vector<PcaResult> fit_group_pca(const RowMatrix& z, const Partition& partition,
                                                   const PcaResult& global_fit, const Execution& execution = {});

/// Applies Kaiser's rule: returns the number of `eigenvalues` above their mean, clamped to [1, m - 1].
[[nodiscard]] int count_kaiser_components(const Vector& eigenvalues);

/// Makes the sign of each column of `loadings` deterministic. The first column gets a positive sum, so that a high
/// score means more of what is measured. In the other columns, and in a first column that sums to zero, the loading of
/// the largest magnitude becomes positive; in a tie, the first such loading does.
void orient_loadings(Matrix& loadings);
/// Negates each column of `loadings` whose dot product with the same column of `reference` is negative.
void align_loadings(Matrix& loadings, const Matrix& reference);

struct Projection {
  /// It has one row for each unit and one column for each component. The scores are centered on the group's mean.
  RowMatrix scores;
  /// The squared distance of each unit from the subspace of those components.
  Vector residuals;
};

/// Projects each unit i on the first `component_count` components of `group_fits[labels[i]]`. The results of a unit in
/// no group are missing.
[[nodiscard]] Projection project_units(const RowMatrix& z, std::span<const int> labels,
                                       std::span<const PcaResult> group_fits, Index component_count);
[[nodiscard]] Projection project_units(const RowMatrix& z, const PcaResult& fit, Index component_count);

}  // namespace indicarta
