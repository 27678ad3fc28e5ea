#pragma once

#include <algorithm>
#include <ranges>
#include <span>

#include "core/base/matrix.h"

namespace indicarta {

/// Returns the most frequent of `values`, which must not be empty. Of equally frequent ones, it returns the lowest.
[[nodiscard]] inline double find_mode(Vector values) {
  std::sort(values.begin(), values.end());
  auto runs = std::span(values.data(), values.size()) | std::views::chunk_by(std::ranges::equal_to());
  return std::ranges::max(runs, {}, std::ranges::size).front();
}

}  // namespace indicarta
