#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// Returns the index of Krzanowski and Lai (1988) for each group count K: |D(K) / D(K + 1)|, where
/// D(K) = (K - 1)^(2/m) W(K - 1) - K^(2/m) W(K), and m is `variable_count`.
///
/// `within_sums[K - 1]` is the within-group sum of squares W(K), and the result is indexed in the same way. It is
/// missing for the first and the last K, and if both D are zero.
[[nodiscard]] inline std::vector<double> compute_krzanowski_lai(std::span<const double> within_sums,
                                                                Index variable_count) {
  const auto scale_sum = [&](Index k) {
    return std::pow(static_cast<double>(k), 2.0 / static_cast<double>(variable_count)) * within_sums[k - 1];
  };
  std::vector<double> scores(within_sums.size(), kMissing);
  for (Index k = 2; k < std::ssize(within_sums); ++k) {
    scores[k - 1] = std::abs((scale_sum(k - 1) - scale_sum(k)) / (scale_sum(k) - scale_sum(k + 1)));
  }
  return scores;
}

}  // namespace indicarta
