#pragma once

#include "core/base/partition.h"

namespace indicarta {

/// Returns the column means of `values` in each group, with one row for each group. The mean of an empty group is
/// missing, and that of equal values is exact.
[[nodiscard]] RowMatrix compute_group_means(const RowMatrix& values, const Partition& partition);

}  // namespace indicarta
