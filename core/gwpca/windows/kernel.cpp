#include "core/gwpca/windows/kernel.h"

#include <array>
#include <numbers>

#include "core/geometry/sites.h"

namespace indicarta::gwpca {
namespace {

/// The tolerance on u² that corresponds to a relative tolerance of 1e-9 on distances. Without it, rounding would decide
/// which of the equidistant sites of a lattice are in a window.
constexpr double kTieTolerance = 2e-9;
/// The weight exp(-kSupportExponent) is 1e-12.
constexpr double kSupportExponent = 12 * std::numbers::ln10;
/// Clamping the exponent keeps weights and their squares out of the subnormal range, where arithmetic is slow.
constexpr double kMinExponent = -300;

/// The Taylor coefficients of (asin(s) / s)² in powers of s², where s is the sine of half the central angle.
constexpr auto kArcSeries = [] {
  std::array<double, 8> coefficients{1};
  for (int k = 1; k < std::ssize(coefficients); ++k) {
    coefficients[k] = coefficients[k - 1] * 2 * k * k / ((k + 1) * (2 * k + 1));
  }
  return coefficients;
}();
/// Up to this s², the truncation error of kArcSeries is below the rounding error.
constexpr double kMaxArcSeriesArgument = 0.01;

}  // namespace

double get_squared_support(Kernel kernel) {
  switch (kernel) {
    case Kernel::kGaussian:
      return 2 * kSupportExponent;
    case Kernel::kExponential:
      return kSupportExponent * kSupportExponent;
    case Kernel::kBoxcar:
      return 1 + kTieTolerance;
    default:
      return 1 - kTieTolerance;
  }
}

void apply_kernel(Kernel kernel, std::span<SimdBatch> values) {
  switch (kernel) {
    case Kernel::kBisquare:
      for (SimdBatch& value : values) value = (1 - value).max(0.0).square();
      break;
    case Kernel::kTricube:
      for (SimdBatch& value : values) value = (1 - value * value.sqrt()).max(0.0).cube();
      break;
    case Kernel::kBoxcar:
      for (SimdBatch& value : values) value = make_positive_mask(1 + kTieTolerance - value);
      break;
    case Kernel::kGaussian:
      for (SimdBatch& value : values) value = (-0.5 * value).max(kMinExponent).exp();
      break;
    case Kernel::kExponential:
      for (SimdBatch& value : values) value = (-value.sqrt()).max(kMinExponent);
      for (SimdBatch& value : values) value = value.exp();
      break;
  }
}

void convert_squared_chords_to_arcs(std::span<SimdBatch> values) {
  constexpr double kSquaredDiameter = 4 * Sites::kEarthRadius * Sites::kEarthRadius;
  SimdBatch lane_maxima = SimdBatch::Zero();
  for (SimdBatch& value : values) {
    value = (value * (1 / kSquaredDiameter)).min(1.0);
    lane_maxima = lane_maxima.max(value);
  }
  // `values` now holds s². Halve all angles until the series is accurate for the largest.
  double scale = kSquaredDiameter;
  double max_value = lane_maxima.maxCoeff();
  while (max_value > kMaxArcSeriesArgument) {
    max_value /= 2 + 2 * std::sqrt(1 - max_value);
    for (SimdBatch& value : values) value /= 2 + 2 * (1 - value).sqrt();
    scale *= 4;
  }
  for (SimdBatch& value : values) {
    SimdBatch series = SimdBatch::Constant(kArcSeries.back());
    for (Index k = std::ssize(kArcSeries) - 2; k >= 0; --k) series = series * value + kArcSeries[k];
    value *= series * scale;
  }
}

}  // namespace indicarta::gwpca
