#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

/// Rounding to nice numbers, which are 1, 2 or 5 times a power of ten. `value` must be positive and finite.
namespace indicarta {

/// Returns the ascending nice numbers of the decade of `value`, with both of its ends.
[[nodiscard]] inline std::array<double, 4> list_nice_numbers(double value) {
  const double power_of_ten = std::pow(10.0, std::floor(std::log10(value)));
  return {power_of_ten, 2 * power_of_ten, 5 * power_of_ten, 10 * power_of_ten};
}

/// Returns the smallest nice number that is at least `value`.
[[nodiscard]] inline double round_up_to_nice_number(double value) {
  const auto candidates = list_nice_numbers(value);
  return *std::lower_bound(candidates.begin(), candidates.end() - 1, value);
}

/// Returns the largest nice number that is at most `value`.
[[nodiscard]] inline double round_down_to_nice_number(double value) {
  const auto candidates = list_nice_numbers(value);
  return *std::prev(std::upper_bound(candidates.begin() + 1, candidates.end() - 1, value));
}

}  // namespace indicarta
