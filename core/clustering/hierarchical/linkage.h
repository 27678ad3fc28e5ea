#pragma once

namespace indicarta {

/// The definition of the height at which two clusters merge. Distances are Euclidean.
enum class Linkage {
  /// The square root of twice the increase in the within-cluster sum of squares.
  kWard,
  /// The maximum distance between their members.
  kComplete,
  /// The mean distance between their members (UPGMA).
  kAverage,
  /// As kAverage, but the two subclusters of a cluster have equal weight, whatever their sizes (WPGMA).
  kWeighted,
  /// The distance between their centers, where a center is the midpoint of the two subclusters' centers (WPGMC).
  kMedian,
  /// The distance between their means (UPGMC).
  kCentroid,
  /// The minimum distance between their members.
  kSingle,
  /// The diameter of their union. The tree is built from the top down by divisive analysis (DIANA).
  kDivisive,
};

}  // namespace indicarta
