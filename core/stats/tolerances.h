#pragma once

#include <algorithm>

#include "core/base/matrix.h"

/// The rounding tolerances that global and local PCA share, so that both make the same decisions on the same matrix.
namespace indicarta {

/// Loadings that differ by less than this are tied, so that rounding error cannot determine the sign of a component or
/// its dominant variable.
inline constexpr double kLoadingTie = 1e-9;

/// Returns the fraction of the largest eigenvalue below which an eigenvalue is rounding error, and is reported as 0.
///
/// An eigensolver's relative error is of the order of `variable_count` machine epsilons, and 1e-15 is 4.5 epsilons. The
/// minimum covers the rounding error of the covariance matrix itself, which does not shrink with `variable_count`.
[[nodiscard]] constexpr double get_eigenvalue_floor(Index variable_count) {
  return std::max(1e-14, 1e-15 * static_cast<double>(variable_count));
}

}  // namespace indicarta
