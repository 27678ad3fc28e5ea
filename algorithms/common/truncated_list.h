#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/text.h"

namespace indicarta {

/// Like join_truncated() on `describe(item)` for each of `items`, but it describes only the items that it lists.
template <typename Items, typename Describe>
[[nodiscard]] std::string join_descriptions(const Items& items, std::size_t max_count, const Describe& describe) {
  std::vector<std::string> descriptions(items.size());
  for (std::size_t i = 0; i < std::min(items.size(), max_count); ++i) descriptions[i] = describe(items[i]);
  return join_truncated(descriptions, max_count);
}

}  // namespace indicarta
