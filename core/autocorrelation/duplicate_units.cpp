#include "core/autocorrelation/duplicate_units.h"

namespace indicarta {
namespace {

bool has_previous_values(const RowMatrix& values, Index unit) { return values.row(unit) == values.row(unit - 1); }

bool is_coincident_duplicate(const RowMatrix& values, const Sites& sites, Index unit) {
  return sites.points[unit] == sites.points[unit - 1] && has_previous_values(values, unit);
}

}  // namespace

std::vector<Index> find_coincident_duplicates(const RowMatrix& values, const Sites& sites) {
  std::vector<Index> duplicates;
  for (Index unit = 1; unit < sites.size(); ++unit) {
    if (is_coincident_duplicate(values, sites, unit)) duplicates.push_back(unit);
  }
  return duplicates;
}

bool has_local_duplicates(const RowMatrix& values, const Sites& sites, Seed seed) {
  // Each pair of duplicates raises the variance of local estimates by 2 / n of itself, so this limit allows 1%.
  constexpr double kMaxPairsPerUnit = 0.005;
  // This factor is empirical. It separates duplicated rows from chance ties among discrete values.
  constexpr Index kMinRatioToChance = 10;
  const Index n = values.rows();

  Random random(seed);
  Index adjacent_match_count = 0;
  Index random_match_count = 0;
  for (Index i = 1; i < n; ++i) {
    const Index random_row = (i + 1 + random.next_index(n - 1)) % n;
    if (has_previous_values(values, i)) ++adjacent_match_count;
    if (values.row(i) == values.row(random_row)) ++random_match_count;
  }
  // If equal values are common anyway, as with small integers, only coincident units count as duplicates.
  const bool exceeds_chance = adjacent_match_count > kMinRatioToChance * random_match_count;

  // A duplicate forms a pair with each earlier unit of its run.
  Index pair_count = 0;
  Index earlier_duplicate_count = 0;
  for (Index i = 1; i < n; ++i) {
    const bool is_duplicate =
        exceeds_chance ? has_previous_values(values, i) : is_coincident_duplicate(values, sites, i);
    earlier_duplicate_count = is_duplicate ? earlier_duplicate_count + 1 : 0;
    pair_count += earlier_duplicate_count;
  }
  return static_cast<double>(pair_count) > kMaxPairsPerUnit * static_cast<double>(n);
}

}  // namespace indicarta
