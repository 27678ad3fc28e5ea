#include "core/base/partition.h"

#include <algorithm>
#include <numeric>

namespace indicarta {

std::vector<Index> Partition::count_group_sizes() const {
  std::vector<Index> sizes(group_count);
  for (const int label : labels) {
    if (label != kNone) ++sizes[label];
  }
  return sizes;
}

std::vector<std::vector<int>> Partition::list_group_members() const {
  std::vector<std::vector<int>> members(group_count);
  for (int unit = 0; unit < get_unit_count(); ++unit) {
    if (labels[unit] != kNone) members[labels[unit]].push_back(unit);
  }
  return members;
}

Partition relabel_by_size(const Partition& partition) {
  auto members = partition.list_group_members();
  std::erase_if(members, [](const auto& group) { return group.empty(); });
  std::ranges::sort(members, {}, [](const auto& group) { return std::pair(-std::ssize(group), group.front()); });
  Partition relabeled{.labels = partition.labels, .group_count = static_cast<int>(members.size())};
  for (int group = 0; group < relabeled.group_count; ++group) {
    for (const int unit : members[group]) relabeled.labels[unit] = group;
  }
  return relabeled;
}

std::vector<int> make_index_range(Index count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace indicarta
