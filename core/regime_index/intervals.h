#pragma once

#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/regime_index/subsample_fit.h"

/// 90% intervals from the kSubsampleCount subsample fits, by the delete-a-group jackknife. They cover the uncertainty
/// of the regimes and their loadings, but not that of a unit's own values.
namespace indicarta {

/// The fit to all units, and the subsample fits with the same numbering of the groups.
struct IntervalInputs {
  const RowMatrix& z;
  const Partition& partition;
  std::span<const PcaResult> group_fits;
  const PcaResult& global_fit;
  int component_count;
  std::span<const SubsampleFit> subsample_fits;
};

/// Each unit's interval of ranks by the regime index. `low` is the smaller number, and the unit's rank is within it.
struct RankIntervals {
  std::vector<int> low;
  std::vector<int> high;
};

/// Every unit must be in a group.
[[nodiscard]] RankIntervals compute_rank_intervals(const IntervalInputs& inputs, const Execution& execution = {});

/// Returns the half-widths of the intervals of the loadings of `component`, with a row for each group.
[[nodiscard]] RowMatrix compute_loading_margins(const IntervalInputs& inputs, int component);
/// Returns the half-widths of the intervals of RegimeIndex::weights.
[[nodiscard]] RowMatrix compute_weight_margins(const IntervalInputs& inputs);

}  // namespace indicarta
