#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/geometry/sites.h"
#include "core/neighbors/graph.h"

namespace indicarta {

enum class StationarityOutcome {
  kStationary,
  kNonstationary,
  /// There are too few units, or too few pairs of units that are far enough apart to be compared.
  kTooFewUnits,
  /// Fewer than two variables are neither constant nor replicated by neighbors.
  kReplicatedValues
};

struct StationarityTest {
  /// It is kNonstationary if and only if `p_value` <= `significance_level`.
  StationarityOutcome outcome = StationarityOutcome::kTooFewUnits;
  /// The standard normal deviate whose upper tail is `p_value`. Both are kMissing if the layer is untestable.
  double z = kMissing;
  double p_value = kMissing;
  double significance_level = kMissing;
  /// The ascending indices of the variables that neighbors replicate. The test excludes them.
  std::vector<int> replicated_variables;
};

/// Tests whether the loadings of the columns of `z` vary over space. docs/sapca-test.md describes the method.
///
/// `z`, `graph` and `sites` must have the same number of units n, and `z` must be finite, or it throws
/// std::invalid_argument. For m variables and e links, it takes O(n m² + e m) time and O(n m + e) memory. The result
/// does not depend on the thread count.
[[nodiscard]] StationarityTest test_loading_stationarity(const RowMatrix& z, const Graph& graph, const Sites& sites,
                                                         const Execution& execution = {});

}  // namespace indicarta
