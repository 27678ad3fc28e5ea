#pragma once

#include <compare>
#include <limits>

#include "core/base/partition.h"

namespace indicarta::clustering {

/// The result of a nearest-neighbor search. Candidates are ordered by `cost`, and then by `node`. The default value
/// means that nothing was found, and is greater than every candidate that a search can find.
struct NeighborCandidate {
  double cost = std::numeric_limits<double>::max();
  /// A node of the MergeTree. A lower node is an older cluster.
  int node = Partition::kNone;
  auto operator<=>(const NeighborCandidate&) const = default;
};

}  // namespace indicarta::clustering
