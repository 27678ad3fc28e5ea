#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// Returns the quantile of the non-missing `values` at `probability`, with linear interpolation (type 7, the default of
/// R and NumPy). It is missing if there are no such values.
template <typename Values>
[[nodiscard]] double compute_quantile(const Values& values, double probability) {
  std::vector<double> valid_values(values.begin(), values.end());
  std::erase_if(valid_values, [](double value) { return std::isnan(value); });
  if (valid_values.empty()) return kMissing;
  const double position = probability * static_cast<double>(valid_values.size() - 1);
  const auto lower = valid_values.begin() + static_cast<Index>(position);
  std::ranges::nth_element(valid_values, lower);
  const double fraction = position - std::floor(position);
  return fraction > 0 ? std::lerp(*lower, *std::min_element(lower + 1, valid_values.end()), fraction) : *lower;
}

}  // namespace indicarta
