#include "core/composite_index/imputation_errors.h"

#include <algorithm>
#include <cmath>

#include "core/composite_index/aggregation.h"
#include "core/composite_index/scaling.h"

namespace indicarta {
namespace {

/// This many donors give the 5% and 95% quantiles of the errors to within a percentage point, and fit the CPU cache.
constexpr Index kMaxDonorCount = 8192;

/// Returns rows at equal steps.
std::vector<int> select_donors(Index row_count) {
  std::vector<int> donors(std::min(row_count, kMaxDonorCount));
  for (Index k = 0; k < std::ssize(donors); ++k) donors[k] = static_cast<int>(k * row_count / std::ssize(donors));
  return donors;
}

/// Returns the `errors` of `donors`. A donor without one gets that of a random row, or 0 if no row has one.
std::vector<double> select_errors(const Vector& errors, const std::vector<int>& donors) {
  std::vector<double> known_errors(errors.begin(), errors.end());
  std::erase_if(known_errors, [](double error) { return std::isnan(error); });
  if (known_errors.empty()) known_errors.push_back(0);
  Random random(/*seed=*/0);
  std::vector<double> selected_errors;
  selected_errors.reserve(donors.size());
  for (const int donor : donors) {
    selected_errors.push_back(std::isnan(errors(donor)) ? known_errors[random.next_index(std::ssize(known_errors))]
                                                        : errors(donor));
  }
  return selected_errors;
}

/// Returns the error of the fallback for each observed value. A group's mean is that of its other values.
Vector compute_fallback_errors(const Vector& observed, const Imputer& imputer) {
  Vector errors(observed.size());
  std::vector<int> observed_counts(imputer.group_values.size());
  const auto has_group_mean = [&](Index row) {
    return imputer.has_group_means && !std::isnan(observed(row)) && !std::isnan(imputer.get_group_value(row));
  };
  for (Index row = 0; row < observed.size(); ++row) {
    errors(row) = observed(row) - imputer.get_fallback(row);
    if (has_group_mean(row)) ++observed_counts[imputer.group_labels[row]];
  }
  for (Index row = 0; row < observed.size(); ++row) {
    if (!has_group_mean(row)) continue;
    const double count = observed_counts[imputer.group_labels[row]];
    errors(row) = count > 1 ? errors(row) * count / (count - 1) : observed(row) - imputer.median;
  }
  return errors;
}

}  // namespace

ImputationErrors::ImputedIndicator ImputationErrors::collect_errors(const Vector& observed, const Imputer& imputer,
                                                                    const std::vector<int>& donors) {
  ImputedIndicator indicator{.min = observed.minCoeff<Eigen::PropagateNumbers>(),
                             .max = observed.maxCoeff<Eigen::PropagateNumbers>()};
  Vector neighbor_errors(observed.size());
  for (int row = 0; row < observed.size(); ++row) {
    const double neighbor_mean = imputer.compute_neighbor_mean(observed, row);
    neighbor_errors(row) = observed(row) - neighbor_mean;
    if (!std::isnan(observed(row))) continue;
    indicator.rows.push_back(row);
    indicator.imputed_values.push_back(std::isnan(neighbor_mean) ? imputer.get_fallback(row) : neighbor_mean);
    indicator.is_from_neighbors.push_back(!std::isnan(neighbor_mean));
  }
  indicator.fallback_errors = select_errors(compute_fallback_errors(observed, imputer), donors);
  const bool has_neighbor_errors = !neighbor_errors.array().isNaN().all();
  indicator.neighbor_errors = has_neighbor_errors ? select_errors(neighbor_errors, donors) : indicator.fallback_errors;
  return indicator;
}

ImputationErrors::ImputationErrors(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units,
                                   const CompositeIndexModel& model, const Execution& execution)
    : indicators_(model.indicator_count) {
  const std::vector<int> donors = select_donors(values.rows());
  execution.parallel_for(model.indicator_count, [&](Index task, int) {
    const int j = static_cast<int>(task);
    const Vector observed = compute_observed_values(model, j, values);
    if (observed.hasNaN()) indicators_[j] = collect_errors(observed, make_imputer(model, j, observed, units), donors);
  });
}

Vector ImputationErrors::draw_terms(const IndexTree& variant, int indicator, Seed seed) const {
  const ImputedIndicator& imputed = indicators_[indicator];
  Vector values(imputed.rows.size());
  for (Index k = 0; k < values.size(); ++k) {
    const std::vector<double>& errors =
        imputed.is_from_neighbors[k] ? imputed.neighbor_errors : imputed.fallback_errors;
    // This maps 32 random bits to a donor without a division.
    const double error = errors[(mix_splitmix64(seed + imputed.rows[k]) >> 32) * errors.size() >> 32];
    values(k) = std::clamp(imputed.imputed_values[k] + error, imputed.min, imputed.max);
  }
  const IndexNode& node = variant.nodes[indicator];
  clamp_values(node.lower_winsor_limit, node.upper_winsor_limit, values);
  clamp_and_transform(node, values);
  NodeScaler(variant, indicator).scale_values(node.statistics, values, values);
  convert_terms(/*from_logarithms=*/false, variant.has_geometric_parent(indicator),
                {values.data(), imputed.rows.size()});
  return values;
}

}  // namespace indicarta
