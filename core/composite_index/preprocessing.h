#pragma once

#include <vector>

#include "core/composite_index/index_options.h"

/// The steps of an indicator before its scaling: denominator, imputation and winsorization.
namespace indicarta {

using VariableValues = Eigen::Ref<const Vector>;

/// Winsorization changes at most this many values of a variable, so that it treats outliers and not a whole tail.
inline constexpr int kMaxWinsorizedCount = 5;

/// The bias-adjusted sample skewness G1 and excess kurtosis G2, as spreadsheets compute them.
struct ShapeStatistics {
  double skewness = 0;
  double kurtosis = 0;

  /// Returns whether a few outliers are likely to dominate the variable.
  [[nodiscard]] bool is_heavy_tailed() const;
};

/// Both statistics are 0 if `values` is constant or has fewer than four elements.
[[nodiscard]] ShapeStatistics compute_skewness_kurtosis(const VariableValues& values);

/// The second pass recovers the digits that the first loses if `values` have a large offset.
[[nodiscard]] double compute_two_pass_mean(const VariableValues& values);

/// Sets the winsorization limits of `node`. While `values` is heavy-tailed, one more value in the longer tail is
/// replaced by the next most extreme value. This stops at kMaxWinsorizedCount, or before `values` becomes constant.
void fit_winsor_limits(Vector values, IndexNode& node);

/// Clamps `values` to [`lower`, `upper`], and returns the number that changed. A missing limit is no limit.
Index clamp_values(double lower, double upper, Eigen::Ref<Vector> values);

/// Returns the values of one indicator of `tree`, divided by its denominator. They may be missing.
[[nodiscard]] Vector compute_observed_values(const IndexTree& tree, int indicator,
                                             const Eigen::Ref<const RowMatrix>& values);

/// Returns the imputer of one indicator, whose `observed` values may be missing. A group that `model` does not list
/// gets the statistic of its own observed values. The result refers to `units`.
[[nodiscard]] Imputer make_imputer(const CompositeIndexModel& model, int indicator, const VariableValues& observed,
                                   const IndexUnits& units);

}  // namespace indicarta
