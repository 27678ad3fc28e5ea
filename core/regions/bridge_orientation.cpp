#include "core/regions/bridge_orientation.h"

#include <algorithm>

namespace indicarta::regions {

void orient_bridges(std::vector<std::pair<int, int>>& bridges, const Partition& parts,
                    const std::vector<Weight>& weights) {
  std::vector<std::vector<std::pair<int, int>*>> bridges_by_part(parts.group_count);
  for (auto& bridge : bridges) {
    bridges_by_part[parts.labels[bridge.first]].push_back(&bridge);
    bridges_by_part[parts.labels[bridge.second]].push_back(&bridge);
  }
  const std::vector<Weight> totals = sum_group_weights(weights, parts);
  std::vector<int> stack = make_index_range(parts.group_count);
  std::ranges::sort(stack, {}, [&](int part) { return std::pair(totals[part], -part); });
  // A depth-first search empties each tree before the next root reaches the top of the stack.
  std::vector<bool> is_visited(parts.group_count);
  while (!stack.empty()) {
    const int part = stack.back();
    stack.pop_back();
    if (is_visited[part]) continue;
    is_visited[part] = true;
    for (auto* bridge : bridges_by_part[part]) {
      if (is_visited[parts.labels[bridge->first]] && is_visited[parts.labels[bridge->second]]) continue;
      if (parts.labels[bridge->first] == part) std::swap(bridge->first, bridge->second);
      stack.push_back(parts.labels[bridge->first]);
    }
  }
}

}  // namespace indicarta::regions
