#pragma once

#include <span>

namespace indicarta {

/// Returns the adjusted Rand index (Hubert and Arabie 1985) of two labelings of the same units, with labels from 0.
///
/// It is 1 if they are the same partition, whatever the numbering of the groups, and 0 on average if they are
/// independent. A unit whose label is Partition::kNone in either labeling is ignored.
[[nodiscard]] double compute_adjusted_rand_index(std::span<const int> first_labels, std::span<const int> second_labels);

}  // namespace indicarta
