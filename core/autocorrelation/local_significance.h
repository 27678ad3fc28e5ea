#pragma once

#include <array>
#include <vector>

#include "core/autocorrelation/neighborhood_sums.h"
#include "core/base/execution.h"
#include "core/base/random.h"

/// The test of each unit's neighborhood sum, which gives the p-values of the Getis-Ord statistics and of local Moran.
namespace indicarta {

struct LocalTestOptions {
  /// The number of permutations, or 0 for the normal approximation. Units in the far tail are retested with this many
  /// for each 1,000 units, because controlling the false discovery rate of a large layer requires smaller p-values
  /// than a few thousand permutations can give.
  int permutation_count = 9999;
  /// Whether the cutoffs control the false discovery rate (Benjamini-Hochberg) instead of each unit's own error rate.
  bool control_fdr = true;
  Seed seed = 1;
};

/// The significance levels for which a test has cutoffs, in descending order.
inline constexpr std::array<double, 3> kSignificanceLevels = {0.1, 0.05, 0.01};
/// The index of the conventional level 0.05, which applies where there is only one.
inline constexpr int kMainLevelIndex = 1;

struct LocalTestResult {
  Randomization randomization = Randomization::kTotal;
  /// The sign of each element is the tail that was tested.
  Vector directions;
  /// Two-sided: twice the tail probability in the unit's direction, and at most 1.
  Vector p_values;
  /// The largest p-value that is significant at each of kSignificanceLevels, or 0 if none is.
  std::array<double, 3> p_value_cutoffs{};
  /// The largest number of permutations that was used for one p-value.
  Index max_permutation_count = 0;
  /// The units that have so much weight in other units' neighborhoods that one extreme value would make all of those
  /// significant. Every test is conditional on their values. They are in ascending order.
  std::vector<int> hubs;
  /// Whether the values are so discrete that higher-order neighbors broke the ties between sums.
  bool has_tie_breaks = false;
};

enum class LocalTestErrorCode {
  kTooFewUnits,
  kConstantValues,
  /// The variance of the values overflows or underflows.
  kVarianceOutOfRange,
};

/// Throws InputError with a LocalTestErrorCode if `values` cannot be tested, or that of require_links().
void validate_local_test_input(const Vector& values, const Graph& graph);

/// Tests the sum of `values` over each unit's neighborhood. They must pass validate_local_test_input().
///
/// The sign of a unit's element of `directions` selects the tail. If there are hubs, the sum of the other values
/// selects it instead. The p-value is missing if that element is missing, and 1 if it is 0 or if all permutations give
/// the same sum. The result does not depend on the thread count.
[[nodiscard]] LocalTestResult test_neighborhood_sums(const Vector& values, const Graph& graph,
                                                     Randomization randomization, const Vector& directions,
                                                     const LocalTestOptions& options, const Execution& execution);

}  // namespace indicarta
