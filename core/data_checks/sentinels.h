#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// A distinct value of a variable, and the number of rows that have it.
struct ValueCount {
  double value = 0;
  Index count = 0;
};

struct SentinelSearch {
  /// The probable sentinels, in ascending order.
  std::vector<ValueCount> sentinels;
  /// The range of the other values. It is missing if there are none.
  double min = kMissing;
  double max = kMissing;

  /// Returns whether `value` is in or near the range of the other values, so that it is plausible as a real value.
  [[nodiscard]] bool is_ordinary(double value) const;
};

/// Finds the values at either end of `values` that probably stand for missing data: repeated values that are isolated
/// from the rest, and conventional sentinels such as -9999 even if they occur once. docs/checks.md lists the rules.
///
/// `values` must not be empty or infinite. Takes linear time, and the result does not depend on their order.
[[nodiscard]] SentinelSearch find_sentinels(const Vector& values);

}  // namespace indicarta
