#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// Finds the k-th smallest value of a stream without storing the stream, for kLaneCount streams in SIMD lanes.
/// Each stream must have `stream_length` values, in random order.
///
/// It keeps a sorted window of consecutive order statistics, and counts the values that lie below the window.
/// For k <= 64 the window holds the k smallest values, and the result is exact. For larger k it holds about
/// 1.3 √`stream_length` values around the expected position of the result. For k / `stream_length` = 5%, that is about
/// six standard deviations of this position to each side. If the k-th smallest value still lies outside the window,
/// the result is the nearest order statistic in the window.
class RunningOrderStatistic {
 public:
  static constexpr int kLaneCount = 16;
  /// Floats represent ranks exactly up to 2^24, and have SIMD minimum and maximum instructions on every CPU.
  using LaneValues = Eigen::Array<float, kLaneCount, 1>;

  RunningOrderStatistic(int k, int stream_length);

  /// Returns the number of values that are stored for each lane.
  [[nodiscard]] static int get_window_size(int k, int stream_length);

  /// Adds the next value of each stream.
  void add_values(const LaneValues& values);
  /// Returns the k-th smallest value of one stream. All `stream_length` values must have been added.
  [[nodiscard]] float get_result(int lane) const;

 private:
  int k_;
  int stream_length_;
  int added_count_ = 0;
  LaneValues below_window_counts_ = LaneValues::Zero();
  std::vector<LaneValues> window_;
};

}  // namespace indicarta
