#pragma once

namespace indicarta {

/// Identifies the InputErrors of this module, so that the caller can add a remedy.
enum class NeighborErrorCode {
  /// The gap tolerance is negative or not finite.
  kInvalidTolerance,
  /// The number of contiguous pairs exceeds the limit.
  kTooManyPairs,
  /// The nearest neighbor count is not less than the number of units.
  kTooFewUnits,
  /// The k-nearest neighbor graph does not fit in the available memory.
  kKnnGraphTooLarge,
  /// The number of pairs within the distance exceeds the limit or the available memory.
  kTooManyDistancePairs,
  /// No unit has a neighbor.
  kNoLinks,
};

/// Identifies the InputErrors of format_gal().
enum class GalErrorCode {
  /// Two different ids become the same token.
  kDuplicateToken,
};

/// Identifies the InputErrors of read_weights_file().
enum class WeightsFileErrorCode {
  /// The text is no complete GAL or GWT file.
  kMalformed,
  kInsufficientMemory,
};

}  // namespace indicarta
