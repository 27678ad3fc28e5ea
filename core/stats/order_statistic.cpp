#include "core/stats/order_statistic.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace indicarta {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// Up to this k, the window holds all of the k smallest values. A larger limit costs memory and time in proportion.
constexpr int kMaxExactWindowSize = 64;

/// The window size in units of √n, for a stream of n values. The number of the k = 0.05 n smallest values that are in a
/// prefix of the stream is hypergeometric, with a standard deviation of at most 0.11 √n. The window spans twelve.
constexpr double kWindowSizeFactor = 1.3;

}  // namespace

int RunningOrderStatistic::get_window_size(int k, int stream_length) {
  return std::min(k, std::max(kMaxExactWindowSize, static_cast<int>(kWindowSizeFactor * std::sqrt(stream_length))));
}

RunningOrderStatistic::RunningOrderStatistic(int k, int stream_length)
    : k_(k),
      stream_length_(stream_length),
      window_(get_window_size(k, stream_length), LaneValues::Constant(kInfinity)) {}

void RunningOrderStatistic::add_values(const LaneValues& values) {
  const int window_size = static_cast<int>(window_.size());
  LaneValues* window = window_.data();
  ++added_count_;
  // Inserting a value evicts the window's maximum or its minimum. In each lane, one of `evicting_max` and
  // `evicting_min` holds the new value, and the other holds an infinity whose insertion changes nothing.
  LaneValues evicting_max = values;
  if (window_size < k_) {
    // This count below the window centers it on the expected position of the result.
    const double target_below_count = static_cast<double>(k_) * added_count_ / stream_length_ - 0.5 * window_size;
    LaneValues evicting_min = LaneValues::Constant(-kInfinity);
    for (int lane = 0; lane < kLaneCount; ++lane) {
      // The window must hold consecutive order statistics, so a value outside its range must evict itself.
      const bool is_below = below_window_counts_(lane) > 0 && values(lane) < window_.front()(lane);
      const bool is_above = values(lane) > window_.back()(lane);
      if (is_below || (!is_above && below_window_counts_(lane) < target_below_count)) {
        evicting_min(lane) = values(lane);
        evicting_max(lane) = kInfinity;
        ++below_window_counts_(lane);
      }
    }
    for (int i = 0; i + 1 < window_size; ++i) window[i] = window[i].max(evicting_min.min(window[i + 1]));
    window_.back() = window_.back().max(evicting_min);
  }
  for (int i = window_size - 1; i > 0; --i) window[i] = window[i].min(evicting_max).max(window[i - 1]);
  window[0] = window[0].min(evicting_max);
}

float RunningOrderStatistic::get_result(int lane) const {
  const Index position = k_ - 1 - static_cast<int>(below_window_counts_(lane));
  return window_[std::clamp<Index>(position, 0, std::ssize(window_) - 1)](lane);
}

}  // namespace indicarta
