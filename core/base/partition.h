#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// An assignment of units to groups. The labels range from 0 to `group_count` - 1; outputs number them from 1.
struct Partition {
  /// The label of a unit that is in no group.
  static constexpr int kNone = -1;

  std::vector<int> labels;
  int group_count = 0;

  [[nodiscard]] Index get_unit_count() const { return std::ssize(labels); }
  [[nodiscard]] std::vector<Index> count_group_sizes() const;
  /// Returns the units of each group, in ascending order.
  [[nodiscard]] std::vector<std::vector<int>> list_group_members() const;
  bool operator==(const Partition&) const = default;
};

/// Renumbers the groups in descending order of size, and drops the empty ones. Groups of equal size are ordered by
/// their first unit.
[[nodiscard]] Partition relabel_by_size(const Partition& partition);

/// Returns the indices 0, 1, … `count` - 1.
[[nodiscard]] std::vector<int> make_index_range(Index count);

}  // namespace indicarta
