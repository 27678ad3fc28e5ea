#include "core/autocorrelation/neighborhood_sums.h"

#include <cmath>

#include "core/stats/scaling.h"

namespace indicarta {
namespace {

/// If the other units' z-scores have at most this variance, the downdating formula has lost at least three digits to
/// cancellation, and the values are used instead. At most one unit can dominate the variance in this way.
constexpr double kMinDowndatedVariance = 1e-3;

/// The moments of the finite population from which a neighborhood is sampled under the null hypothesis.
struct PopulationMoments {
  double size = 0;
  double mean = 0;
  /// Its divisor is `size`.
  double variance = 0;
};

/// Returns the z-score of the `sum` of `sample_size` values that are sampled from `population` without replacement.
double standardize_sum(double sum, double sample_size, const PopulationMoments& population) {
  const double sum_variance =
      population.variance * sample_size * (population.size - sample_size) / (population.size - 1);
  return sum_variance > 0 ? (sum - sample_size * population.mean) / std::sqrt(sum_variance) : kMissing;
}

/// Returns the z-score of the sum of `unit` among the other values of the population, whose units have the
/// `population_values`.
double standardize_conditional_sum(const NeighborhoodSums& sums, const Vector& population_values, const Graph& graph,
                                   Index unit) {
  const auto n = static_cast<double>(population_values.size());
  const int own_index = sums.population_indices[unit];
  const double own_z = sums.population(own_index);
  const double mean = -own_z / (n - 1);
  const double variance = 1 - own_z * own_z / (n - 1) - mean * mean;
  if (variance > kMinDowndatedVariance) {
    return standardize_sum(sums.sums(unit), sums.sizes[unit], {.size = n - 1, .mean = mean, .variance = variance});
  }
  // The values are first shifted by that of another unit, so that equal values are centered to exactly zero.
  Vector centered = population_values.array() - population_values(own_index == 0 ? 1 : 0);
  centered(own_index) = 0;
  centered.array() -= centered.sum() / (n - 1);
  centered(own_index) = 0;
  double sum = 0;
  for (const int neighbor : graph.get_neighbors(unit)) {
    if (sums.population_indices[neighbor] >= 0) sum += centered(sums.population_indices[neighbor]);
  }
  return standardize_sum(sum, sums.sizes[unit],
                         {.size = n - 1, .mean = 0, .variance = centered.squaredNorm() / (n - 1)});
}

}  // namespace

NeighborhoodSums compute_neighborhood_sums(const Vector& values, const Graph& graph, Randomization randomization,
                                           std::span<const int> fixed_units) {
  const Index unit_count = values.size();
  std::vector<int> permuted_units = make_index_range(unit_count);
  std::erase_if(permuted_units, [&](int unit) { return std::ranges::binary_search(fixed_units, unit); });
  const Vector population_values = values(permuted_units);
  NeighborhoodSums result{.population = compute_z_scores(population_values),
                          .population_indices = std::vector<int>(unit_count, -1),
                          .sums = Vector::Zero(unit_count),
                          .sizes = std::vector<int>(unit_count),
                          .z = Vector::Constant(unit_count, kMissing)};
  for (int i = 0; i < std::ssize(permuted_units); ++i) result.population_indices[permuted_units[i]] = i;
  if (population_values.minCoeff() == population_values.maxCoeff() || !result.population.allFinite()) return result;

  const auto n = static_cast<double>(population_values.size());
  for (int unit = 0; unit < unit_count; ++unit) {
    if (graph.get_degree(unit) == 0) continue;
    double sum = 0;
    int size = 0;
    const auto add_member = [&](int member) {
      if (result.population_indices[member] < 0) return;
      sum += result.population(result.population_indices[member]);
      ++size;
    };
    for (const int neighbor : graph.get_neighbors(unit)) add_member(neighbor);
    if (randomization == Randomization::kTotal) add_member(unit);
    result.sums(unit) = sum;
    result.sizes[unit] = size;
    const bool excludes_unit = randomization == Randomization::kConditional && result.population_indices[unit] >= 0;
    result.z(unit) = excludes_unit ? standardize_conditional_sum(result, population_values, graph, unit)
                                   : standardize_sum(sum, size, {.size = n, .mean = 0, .variance = (n - 1) / n});
  }
  return result;
}

}  // namespace indicarta
