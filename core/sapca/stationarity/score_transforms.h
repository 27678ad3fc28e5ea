#pragma once

#include "core/base/execution.h"
#include "core/base/matrix.h"

namespace indicarta::sapca {

/// The number of rows of one parallel task. It fixes the shapes of the matrix products, and so their last bits.
inline constexpr Index kRowsPerTask = 1024;

/// Returns the z-scores of the rank-based normal scores of each column of `values`, which must not be constant. Ties
/// share the mean of their quantiles.
[[nodiscard]] RowMatrix compute_standardized_normal_scores(const RowMatrix& values, const Execution& execution);

struct WhitenedScores {
  /// Each principal component score, divided by the square root of its element of `regularized_eigenvalues`.
  RowMatrix scores;
  /// The eigenvalues of the correlation matrix, plus a ridge.
  Vector regularized_eigenvalues;
};

/// Returns the whitened principal component scores of the standardized columns of `values`.
[[nodiscard]] WhitenedScores whiten_columns(RowMatrix values, const Execution& execution);

}  // namespace indicarta::sapca
