#include "core/composite_index/imputation.h"

#include <cmath>
#include <utility>

namespace indicarta {

double Imputer::compute_neighbor_mean(const Eigen::Ref<const Vector>& values, Index unit) const {
  if (graph == nullptr || graph->get_unit_count() == 0) return kMissing;
  // A running mean of equal values is exactly that value, which preserves ties for percentile scaling.
  double mean = 0;
  int observed_count = 0;
  for (const int neighbor : graph->get_neighbors(unit)) {
    if (std::isnan(values(neighbor))) continue;
    ++observed_count;
    mean += (values(neighbor) - mean) / observed_count;
  }
  return observed_count > 0 ? mean : kMissing;
}

double Imputer::get_group_value(Index unit) const {
  return group_labels.empty() || group_labels[unit] == Partition::kNone ? kMissing : group_values[group_labels[unit]];
}

double Imputer::get_fallback(Index unit) const {
  const double group_value = get_group_value(unit);
  return std::isnan(group_value) ? median : group_value;
}

void Imputer::impute_values(Eigen::Ref<Vector> values, PreprocessingCounts& counts) const {
  std::vector<std::pair<Index, double>> replacements;
  for (Index unit = 0; unit < values.size(); ++unit) {
    if (!std::isnan(values(unit))) continue;
    const double neighbor_mean = compute_neighbor_mean(values, unit);
    replacements.emplace_back(unit, std::isnan(neighbor_mean) ? get_fallback(unit) : neighbor_mean);
    if (!std::isnan(neighbor_mean)) {
      ++counts.neighbor_imputed_count;
    } else if (has_group_means && !std::isnan(get_group_value(unit))) {
      ++counts.group_imputed_count;
    } else {
      ++counts.median_imputed_count;
    }
  }
  for (const auto& [unit, value] : replacements) values(unit) = value;
}

}  // namespace indicarta
