#pragma once

#include <vector>

#include "core/stats/pca.h"

namespace indicarta {

/// The units are divided into this many parts, and each subsample omits one. Omitting a tenth is a harder test of a
/// partition than the revisions that a real table gets, and ten replicates suffice for a jackknife variance.
inline constexpr int kSubsampleCount = 10;

/// The result of repeating an analysis on one subsample. Its groups have the numbers of those that they match in the
/// analysis of all units.
struct SubsampleFit {
  /// The omitted units are in no group.
  Partition partition;
  std::vector<PcaResult> group_fits;
  PcaResult global_fit;
};

}  // namespace indicarta
