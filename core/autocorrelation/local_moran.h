#pragma once

#include <utility>

#include "core/autocorrelation/local_significance.h"

namespace indicarta {

/// A significant unit's quadrant of the Moran scatter plot: its own value, and then the mean of its neighbors, relative
/// to the mean of all units.
enum class LisaClass { kHighHigh, kLowLow, kHighLow, kLowHigh, kNotSignificant };

/// The local Moran test of each unit. An island's results are missing.
struct LocalMoranResult {
  [[nodiscard]] Index count_units(LisaClass lisa_class) const {
    return (classes.array() == std::to_underlying(lisa_class)).count();
  }

  Vector i;
  /// The test is conditional on the unit's value. The direction of each p-value is that of the neighbors' mean.
  LocalTestResult test;
  /// The value of each unit's LisaClass, at the significance level with kMainLevelIndex.
  Vector classes;
};

/// Computes local Moran's I (Anselin 1995) with row-standardized weights and the variance divisor n, and its p-values.
///
/// Islands count in the mean and the variance. Throws the errors of validate_local_test_input().
[[nodiscard]] LocalMoranResult compute_local_moran(const Vector& values, const Graph& graph,
                                                   const LocalTestOptions& options = {},
                                                   const Execution& execution = {});

}  // namespace indicarta
