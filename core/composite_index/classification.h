#pragma once

#include <vector>

#include "core/composite_index/index_options.h"
#include "core/composite_index/ranking.h"

/// Ranks and classes of an index whose rows may belong to several periods.
namespace indicarta {

/// Returns the ranks within each of `units.period_rows`, or those of `pooled_ranking` if there are no periods. That is
/// the ranking of `index`.
[[nodiscard]] std::vector<int> rank_within_periods(const Vector& index, const Ranking& pooled_ranking,
                                                   const IndexUnits& units);
/// Like rank_within_periods(), for the percentile ranks.
[[nodiscard]] Vector compute_period_percentiles(const Vector& index, const Ranking& pooled_ranking,
                                                const IndexUnits& units);

/// The absolute differences between two rankings.
struct RankShifts {
  double mean = 0;
  double max = 0;
};
[[nodiscard]] RankShifts compute_rank_shifts(const std::vector<int>& ranks, const std::vector<int>& other_ranks);

/// Returns the breaks that divide the base rows of `units`, or their population, into `class_count` equal classes.
[[nodiscard]] std::vector<double> fit_class_breaks(const Vector& index, const Ranking& pooled_ranking,
                                                   const IndexUnits& units, int class_count);

}  // namespace indicarta
