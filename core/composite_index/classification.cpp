#include "core/composite_index/classification.h"

#include <ranges>

namespace indicarta {

std::vector<int> rank_within_periods(const Vector& index, const Ranking& pooled_ranking, const IndexUnits& units) {
  if (units.period_rows.empty()) return pooled_ranking.get_ranks();
  std::vector<int> ranks(index.size());
  Ranking ranking;
  for (const std::vector<int>& rows : units.period_rows) {
    ranking.compute_ranks(index(rows));
    for (const auto& [row, rank] : std::views::zip(rows, ranking.get_ranks())) ranks[row] = rank;
  }
  return ranks;
}

Vector compute_period_percentiles(const Vector& index, const Ranking& pooled_ranking, const IndexUnits& units) {
  if (units.period_rows.empty()) return pooled_ranking.compute_percentiles();
  Vector percentiles(index.size());
  for (const std::vector<int>& rows : units.period_rows) percentiles(rows) = Ranking(index(rows)).compute_percentiles();
  return percentiles;
}

RankShifts compute_rank_shifts(const std::vector<int>& ranks, const std::vector<int>& other_ranks) {
  using RankArray = Eigen::Map<const Eigen::ArrayXi>;
  const auto shifts =
      (RankArray(ranks.data(), std::ssize(ranks)) - RankArray(other_ranks.data(), std::ssize(ranks))).abs();
  return {.mean = static_cast<double>(shifts.cast<Index>().sum()) / static_cast<double>(ranks.size()),
          .max = static_cast<double>(shifts.maxCoeff())};
}

std::vector<double> fit_class_breaks(const Vector& index, const Ranking& pooled_ranking, const IndexUnits& units,
                                     int class_count) {
  if (units.base_rows.empty()) return pooled_ranking.compute_class_breaks(class_count, units.populations);
  return Ranking(units.select_base_values(index))
      .compute_class_breaks(class_count, units.select_base_values(units.populations));
}

}  // namespace indicarta
