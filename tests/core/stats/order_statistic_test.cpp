#include "core/stats/order_statistic.h"

#include <algorithm>

#include <gtest/gtest.h>

#include "core/base/random.h"

namespace indicarta::testing {
namespace {

constexpr int kLaneCount = RunningOrderStatistic::kLaneCount;

/// Returns one stream per column. They range from constant, through heavily tied, to nearly all distinct.
Eigen::ArrayXXf make_streams(int stream_length, Seed seed) {
  Random random(seed, stream_length);
  Eigen::ArrayXXf streams(stream_length, kLaneCount);
  for (int i = 0; i < stream_length; ++i) {
    for (int lane = 0; lane < kLaneCount; ++lane) {
      const int distinct_count = 1 << (lane * 3 / 2);
      streams(i, lane) = static_cast<float>(random.next_index(distinct_count));
    }
  }
  return streams;
}

TEST(RunningOrderStatistic, MatchesSelectionFromAllValues) {
  // With k = 5% of the length, 1280 is the greatest length for which the window holds the k smallest values.
  for (const int stream_length : {1, 19, 999, 1280, 1281, 3000, 9999, 99999}) {
    const int k = (stream_length + 19) / 20;
    const Seed seed_count = stream_length < 99999 ? 6 : 1;
    for (Seed seed = 0; seed < seed_count; ++seed) {
      Eigen::ArrayXXf streams = make_streams(stream_length, seed);
      RunningOrderStatistic statistic(k, stream_length);
      for (int i = 0; i < stream_length; ++i) statistic.add_values(streams.row(i).transpose());
      for (int lane = 0; lane < kLaneCount; ++lane) {
        float* stream = &streams(0, lane);
        std::nth_element(stream, stream + k - 1, stream + stream_length);
        ASSERT_EQ(statistic.get_result(lane), stream[k - 1]) << "length " << stream_length << ", lane " << lane;
      }
    }
  }
}

TEST(RunningOrderStatistic, WindowIsMuchSmallerThanStream) {
  EXPECT_EQ(RunningOrderStatistic::get_window_size(50, 999), 50);
  EXPECT_EQ(RunningOrderStatistic::get_window_size(500, 9999), 129);
}

}  // namespace
}  // namespace indicarta::testing
