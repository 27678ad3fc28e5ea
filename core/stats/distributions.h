#pragma once

namespace indicarta {

/// Returns P(Z > z) for a standard normal Z.
[[nodiscard]] double compute_normal_upper_tail(double z);
/// Returns the z with P(Z < z) = `probability`, which must be in (0, 1).
[[nodiscard]] double compute_normal_quantile(double probability);
/// Returns P(F > f) for Fisher's F with the given degrees of freedom. `f` may be infinite.
[[nodiscard]] double compute_f_upper_tail(double f, double numerator_df, double denominator_df);
/// Returns the f with P(F < f) = `probability`, which must be in (0, 1).
[[nodiscard]] double compute_f_quantile(double probability, double numerator_df, double denominator_df);

}  // namespace indicarta
