#pragma once

#include "core/base/matrix.h"

/// The uncertainty of an explained share of held-out units. SA-PCA and the comparison of methods use the same rules.
namespace indicarta {

/// Returns the standard error of the ratio of the sum of `residuals` to the sum of `squared_norms`. Both have an
/// element for each held-out unit. For the difference of two shares, pass the differences of their residuals.
[[nodiscard]] double compute_share_standard_error(const Vector& residuals, const Vector& squared_norms);

/// Returns whether a local method whose share exceeds that of global PCA by `lead` is better. That takes two standard
/// errors: on pure noise all methods are equally good, and yet one of them often leads by one.
[[nodiscard]] constexpr bool is_significant_lead(double lead, double standard_error) {
  return lead > 2 * standard_error;
}

}  // namespace indicarta
