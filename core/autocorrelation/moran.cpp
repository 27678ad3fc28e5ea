#include "core/autocorrelation/moran.h"

#include <algorithm>
#include <cmath>

#include "core/stats/scaling.h"

namespace indicarta {
namespace {

/// The variance under randomization divides by n - 3.
constexpr Index kMinUnitCountForVariance = 4;
/// The terms that cancel in the variance are of the order of s1 / s0². A variance below this multiple of that is
/// rounding error.
constexpr double kRelativeVarianceTolerance = 1e-10;

/// The sums of the row-standardized weights w, in the notation of Cliff and Ord.
struct WeightSums {
  /// The sum of w_ij.
  double s0 = 0;
  /// The sum of (w_ij + w_ji)² / 2.
  double s1 = 0;
  /// The sum over the units of (row sum + column sum)².
  double s2 = 0;
};

WeightSums compute_weight_sums(const Graph& graph) {
  WeightSums sums;
  Vector marginal_sums = Vector::Zero(graph.get_unit_count());
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    if (graph.get_degree(unit) == 0) continue;
    const double weight = 1 / static_cast<double>(graph.get_degree(unit));
    sums.s0 += 1;
    sums.s1 += weight;
    marginal_sums(unit) += 1;
    for (const int neighbor : graph.get_neighbors(unit)) {
      marginal_sums(neighbor) += weight;
      if (graph.has_link(neighbor, unit)) sums.s1 += weight / static_cast<double>(graph.get_degree(neighbor));
    }
  }
  sums.s2 = marginal_sums.squaredNorm();
  return sums;
}

/// Returns zᵀ W z for the row-standardized weights W.
double sum_lag_products(const Vector& z, const Graph& graph) {
  const Vector lag = compute_spatial_lag(z, graph);
  double sum = 0;
  for (Index unit = 0; unit < graph.get_unit_count(); ++unit) {
    if (graph.get_degree(unit) > 0) sum += z(unit) * lag(unit);
  }
  return sum;
}

}  // namespace

Vector compute_spatial_lag(const Vector& values, const Graph& graph) {
  Vector lag(graph.get_unit_count());
  for (Index unit = 0; unit < graph.get_unit_count(); ++unit) {
    const Index degree = graph.get_degree(unit);
    double sum = 0;
    for (const int neighbor : graph.get_neighbors(unit)) sum += values(neighbor);
    lag(unit) = degree > 0 ? sum / static_cast<double>(degree) : kMissing;
  }
  return lag;
}

MoranResult compute_morans_i(const Vector& values, const Graph& graph) {
  if (graph.get_link_count() == 0 || values.minCoeff() == values.maxCoeff()) return {};
  const Vector z = compute_z_scores(values);
  const auto [s0, s1, s2] = compute_weight_sums(graph);
  const auto n = static_cast<double>(graph.get_unit_count());
  const double sum_of_squares = z.squaredNorm();
  MoranResult result{.i = n / s0 * sum_lag_products(z, graph) / sum_of_squares, .expected = -1 / (n - 1)};
  if (graph.get_unit_count() < kMinUnitCountForVariance) return result;

  const double kurtosis = n * z.array().square().square().sum() / (sum_of_squares * sum_of_squares);
  const double second_moment = (n * ((n * n - 3 * n + 3) * s1 - n * s2 + 3 * s0 * s0) -
                                kurtosis * ((n * n - n) * s1 - 2 * n * s2 + 6 * s0 * s0)) /
                               ((n - 1) * (n - 2) * (n - 3) * s0 * s0);
  result.variance = std::max(0.0, second_moment - result.expected * result.expected);
  if (result.variance > kRelativeVarianceTolerance * s1 / (s0 * s0)) {
    result.z = (result.i - result.expected) / std::sqrt(result.variance);
  }
  return result;
}

}  // namespace indicarta
