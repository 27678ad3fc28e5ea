#pragma once

#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/base/matrix.h"

namespace indicarta {

/// Returns the Pearson correlation matrix of `columns`, whose values must be of order 1 to 100. A column that is
/// constant up to rounding error has correlation 0 with every column, including itself. The result does not depend on
/// the thread count.
[[nodiscard]] Matrix compute_column_correlations(const Matrix& columns, const Execution& execution = {});

/// Returns the indices of the variables in an exact linear dependency, such as percentages that sum to 100.
[[nodiscard]] std::vector<int> find_collinear_variables(const RowMatrix& z);

/// Returns the matrix W for which ‖(a - b) W‖ is the Mahalanobis distance between rows a and b of `z`. The covariance
/// is estimated from `rows`. Directions with almost no variance, as among collinear variables, are not fully amplified.
[[nodiscard]] Matrix compute_whitening_matrix(const RowMatrix& z, std::span<const int> rows);

}  // namespace indicarta
