#pragma once

namespace indicarta {

/// Identifies the InputErrors of this module that a change of the options can resolve.
enum class CompositeIndexErrorCode {
  kGeometricMeanOfZScores,
  kAmpiWithPercentiles,
  kMissingGoalposts,
  kNegativeWeight,
  kInvalidWeightSum,
  /// An indicator is constant, or has only missing values.
  kUninformativeIndicator,
  /// The rank simulations exceed the unit limit or the available memory.
  kSimulationTooLarge,
};

}  // namespace indicarta
