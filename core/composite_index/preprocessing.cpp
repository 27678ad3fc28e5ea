#include "core/composite_index/preprocessing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/stats/quantile.h"
#include "core/stats/value_sorter.h"

namespace indicarta {
namespace {

/// A variable is heavy-tailed if it exceeds both. This is the customary outlier rule for composite indicators.
constexpr double kMaxAbsSkewness = 2;
constexpr double kMaxExcessKurtosis = 3.5;

/// Returns the mean or the median of the observed `values`. It is missing if there are none.
double compute_group_statistic(const Vector& values, bool is_mean) {
  if (!is_mean) return compute_quantile(values, 0.5);
  // A running mean of equal values is exactly that value.
  double mean = 0;
  int observed_count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    ++observed_count;
    mean += (value - mean) / observed_count;
  }
  return observed_count > 0 ? mean : kMissing;
}

}  // namespace

double compute_two_pass_mean(const VariableValues& values) {
  const double estimate = values.mean();
  return estimate + (values.array() - estimate).mean();
}

bool ShapeStatistics::is_heavy_tailed() const {
  return std::abs(skewness) > kMaxAbsSkewness && kurtosis > kMaxExcessKurtosis;
}

ShapeStatistics compute_skewness_kurtosis(const VariableValues& values) {
  const auto n = static_cast<double>(values.size());
  const double range = values.maxCoeff() - values.minCoeff();
  if (n < 4 || range == 0) return {};
  // Dividing by the range keeps the fourth powers from overflowing.
  const auto deviations = (values.array() - compute_two_pass_mean(values)) * (1 / range);
  const double variance = deviations.square().mean();
  const double skewness = deviations.cube().mean() / std::pow(variance, 1.5);
  const double kurtosis = deviations.square().square().mean() / (variance * variance) - 3;
  return {.skewness = skewness * std::sqrt(n * (n - 1)) / (n - 2),
          .kurtosis = ((n + 1) * kurtosis + 6) * (n - 1) / ((n - 2) * (n - 3))};
}

void fit_winsor_limits(Vector values, IndexNode& node) {
  if (!compute_skewness_kurtosis(values).is_heavy_tailed()) return;
  ValueSorter sorter;
  sorter.sort_values(values);
  const std::vector<double>& sorted_values = sorter.get_sorted_values();
  Index lower_position = 0;
  Index upper_position = values.size() - 1;
  for (int step = 0; step < kMaxWinsorizedCount; ++step) {
    const ShapeStatistics shape = compute_skewness_kurtosis(values);
    if (!shape.is_heavy_tailed()) break;
    if (shape.skewness > 0) {
      --upper_position;
    } else {
      ++lower_position;
    }
    const double lower_limit = sorted_values[lower_position];
    const double upper_limit = sorted_values[upper_position];
    if (lower_limit == upper_limit) break;
    if (lower_limit > sorted_values.front()) node.lower_winsor_limit = lower_limit;
    if (upper_limit < sorted_values.back()) node.upper_winsor_limit = upper_limit;
    clamp_values(node.lower_winsor_limit, node.upper_winsor_limit, values);
  }
}

Index clamp_values(double lower, double upper, Eigen::Ref<Vector> values) {
  if (!std::isfinite(lower) && !std::isfinite(upper)) return 0;
  Index clamped_count = 0;
  for (double& value : values) {
    clamped_count += value < lower || value > upper ? 1 : 0;
    value = value < lower ? lower : value;
    value = value > upper ? upper : value;
  }
  return clamped_count;
}

Vector compute_observed_values(const IndexTree& tree, int indicator, const Eigen::Ref<const RowMatrix>& values) {
  const int denominator_column = tree.nodes[indicator].denominator_column;
  if (denominator_column == IndexNode::kNone) return values.col(indicator);
  return values.col(indicator).cwiseQuotient(values.col(denominator_column));
}

Imputer make_imputer(const CompositeIndexModel& model, int indicator, const VariableValues& observed,
                     const IndexUnits& units) {
  const IndexNode& node = model.nodes[indicator];
  Imputer imputer{.graph = model.imputation == IndexImputation::kNeighbors ? &units.graph : nullptr,
                  .median = node.median,
                  .group_labels = units.imputation_groups.labels,
                  .has_group_means = model.imputation == IndexImputation::kGroupMean};
  std::map<std::string_view, double> saved_values;
  for (const auto& [label, value] : std::views::zip(model.imputation_groups, node.group_values))
    saved_values[label] = value;
  for (const auto& [label, rows] :
       std::views::zip(units.imputation_labels, units.imputation_groups.list_group_members())) {
    const auto saved = saved_values.find(label);
    imputer.group_values.push_back(
        saved != saved_values.end() ? saved->second : compute_group_statistic(observed(rows), imputer.has_group_means));
  }
  return imputer;
}

}  // namespace indicarta
