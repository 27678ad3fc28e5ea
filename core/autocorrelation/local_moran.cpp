#include "core/autocorrelation/local_moran.h"

#include <cmath>

#include "core/autocorrelation/moran.h"
#include "core/stats/scaling.h"

namespace indicarta {
namespace {

/// A z-score of at most this magnitude is the rounding error of a value that equals the mean. Such a unit is neither
/// high nor low, and its I is 0 in every permutation.
constexpr double kMeanTolerance = 1e-9;

LisaClass find_quadrant(double z, double lag) {
  if (z > 0) return lag > 0 ? LisaClass::kHighHigh : LisaClass::kHighLow;
  return lag > 0 ? LisaClass::kLowHigh : LisaClass::kLowLow;
}

}  // namespace

LocalMoranResult compute_local_moran(const Vector& values, const Graph& graph, const LocalTestOptions& options,
                                     const Execution& execution) {
  validate_local_test_input(values, graph);
  const Vector z = compute_z_scores(values);
  const Vector lag = compute_spatial_lag(z, graph);
  const double variance = z.squaredNorm() / static_cast<double>(z.size());
  LocalMoranResult result{.i = z.cwiseProduct(lag) / variance, .classes = Vector::Constant(z.size(), kMissing)};

  // Given a unit's value, its I is proportional to the sum over its neighbors, so both have the same test.
  const Vector directions = lag.array() * (z.array().abs() > kMeanTolerance).cast<double>();
  result.test = test_neighborhood_sums(values, graph, Randomization::kConditional, directions, options, execution);
  for (Index unit = 0; unit < z.size(); ++unit) {
    if (std::isnan(lag(unit))) continue;
    const bool is_significant = result.test.p_values(unit) <= result.test.p_value_cutoffs[kMainLevelIndex];
    const LisaClass lisa_class =
        is_significant ? find_quadrant(z(unit), result.test.directions(unit)) : LisaClass::kNotSignificant;
    result.classes(unit) = std::to_underlying(lisa_class);
  }
  return result;
}

}  // namespace indicarta
