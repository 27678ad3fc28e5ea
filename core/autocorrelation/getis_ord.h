#pragma once

#include "core/autocorrelation/local_significance.h"

namespace indicarta {

enum class GetisOrdStatistic {
  /// Gi* includes the unit in its own neighborhood. Its test permutes all values.
  kGiStar,
  /// Gi excludes the unit from the sum, the mean and the variance. Its test is conditional on the unit's value.
  kGi,
};

/// The Getis-Ord test of each unit. A unit's results are missing if it is an island, if it is a neighbor of every
/// other unit or, for Gi, if all other units have the same value.
struct GetisOrdResult {
  Vector z;
  /// The direction of each p-value is that of `z`.
  LocalTestResult test;
  /// The number of kSignificanceLevels that the unit meets, with the sign of `z`: from -3 (cold) to 3 (hot).
  Vector bins;
};

/// Computes the z-scores of Ord and Getis (1995) with binary weights, and their p-values.
///
/// The result is invariant to the location and scale of `values`, so they may be negative or sum to zero.
/// Throws the errors of validate_local_test_input().
[[nodiscard]] GetisOrdResult compute_getis_ord(const Vector& values, const Graph& graph, GetisOrdStatistic statistic,
                                               const LocalTestOptions& options = {}, const Execution& execution = {});

}  // namespace indicarta
