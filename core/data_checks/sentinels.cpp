#include "core/data_checks/sentinels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <span>
#include <string>

#include "core/stats/value_sorter.h"

namespace indicarta {
namespace {

// A tail is a few distinct values at one end of a variable, the body is the rest, and the edge is the part of the body
// next to the tail. The thresholds are empirical: docs/checks.md has their measured error rates.

/// No known code list has more reasons for a missing value.
constexpr Index kMaxTailSize = 10;
/// The number of spacings between distinct values that describe the edge.
constexpr Index kEdgeSpacingCount = 10;
/// In a smaller body, ties and gaps are too common to be evidence.
constexpr Index kMinBodyRowCount = 10;
/// The sentinels of one code list, such as -99997 and -99995, differ by less than this.
constexpr double kMaxFamilyDistance = 10;
/// The gap that isolates a tail, as a multiple of the edge's width. Top-coded values have no such gap.
constexpr double kIsolationFactor = 2;
/// The gap for a value whose digits are no evidence, as a multiple of the body's range.
constexpr double kRemoteFactor = 10;
/// A value of a larger area is repeated like a sentinel, so it must exceed the others' magnitude by this factor.
constexpr double kJoinedMagnitudeFactor = 1000;
/// A gap among integers is evidence if this many rows are expected in it. It is then empty with probability e^-6.
constexpr double kMinExpectedGapRowCount = 6;
/// A tail is a spike if one of its values is this many times as frequent as those of the edge.
constexpr double kSpikeFactor = 3;
/// A value with this many rows is too frequent to be the end of a distribution that is not censored.
constexpr Index kFrequentRowCount = 10;
/// With fewer distinct values, -1 next to 0 may be part of a rating scale.
constexpr Index kMinCountLevelCount = 15;
/// The distance of a conventional sentinel from the other values, as a multiple of their range. It is larger above
/// them, because real indicators are often skewed to the right.
constexpr double kConventionalDistanceBelow = 0.5;
constexpr double kConventionalDistanceAbove = 2;

using ValueCounts = std::vector<ValueCount>;

bool is_integer(double value) { return value == std::round(value); }

/// Returns whether `value` is a limit of counts, proportions or percentages.
bool is_natural_limit(double value) { return value == 0 || value == 1 || value == 100; }

/// Returns whether the digits of `value` are a repeated digit from `min_digit` up, or nines and then one from 5 up.
bool has_repeated_digits(double value, char min_digit) {
  // Single precision preserves six digits of a fraction.
  std::string digits =
      is_integer(value) ? std::format("{:.0f}", std::abs(value)) : std::format("{:.6g}", std::abs(value));
  std::erase(digits, '.');
  const std::size_t end = digits.find_first_not_of(digits.front());
  if (digits.front() == '9') {
    return end == std::string::npos || (is_integer(value) && end == digits.size() - 1 && digits.back() >= '5');
  }
  return end == std::string::npos && digits.front() >= min_digit && is_integer(value);
}

/// Returns whether `value` is so rare in real data, and so common as a sentinel, that one occurrence is evidence.
bool is_conventional(double value) {
  // The limits of the 16-bit and 32-bit integer types, and the null value of LAS well logs.
  constexpr std::array<double, 8> kKnownSentinels = {-32768,        -32767,      32767,      65535,
                                                     -2147483648.0, -2147483647, 2147483647, -999.25};
  if (value > -99 && value < 999) return false;
  if (std::ranges::contains(kKnownSentinels, value)) return true;
  // Positive round amounts are common in real data. Single precision stores a power of ten to seven digits.
  const bool is_large = value <= -1e5 || value >= 1e15;
  if (is_large && std::abs(std::remainder(std::log10(std::abs(value)), 1)) < 1e-7) return true;
  if (value < -1e6) return has_repeated_digits(value, '1');
  return has_repeated_digits(value, value < -500 ? '5' : '9');
}

/// Returns whether `value` has the form of a sentinel, but is common in real data too: -1, 9, 77, 98 or 99.9.
bool is_code_like(double value) {
  if (value < 0 && value > -10 && is_integer(value)) return true;
  return std::abs(value) >= 7 && (has_repeated_digits(value, '6') || is_conventional(value));
}

template <typename Range>
double compute_median(Range&& range) {
  auto items = std::ranges::to<std::vector<double>>(std::forward<Range>(range));
  std::ranges::sort(items);
  return items[(items.size() - 1) / 2];
}

/// Decides whether the first `tail_size` of `values`, which are in ascending or descending order, are sentinels.
class TailTest {
 public:
  TailTest(std::span<const ValueCount> values, Index tail_size)
      : tail_(values.first(tail_size)),
        body_(values.subspan(tail_size)),
        edge_(body_.first(std::min(std::ssize(body_), kEdgeSpacingCount + 1))),
        inner_value_(tail_.back().value),
        gap_(std::abs(inner_value_ - body_.front().value)),
        range_(std::abs(body_.back().value - body_.front().value)),
        edge_width_(std::abs(edge_.back().value - edge_.front().value)),
        edge_count_(compute_median(edge_ | std::views::transform(&ValueCount::count))),
        max_count_(std::ranges::max(tail_, {}, &ValueCount::count).count) {
    for (std::size_t i = 1; i < edge_.size(); ++i) spacings_.push_back(std::abs(edge_[i].value - edge_[i - 1].value));
  }

  [[nodiscard]] bool has_sentinels() const {
    if (!std::ranges::all_of(tail_, [&](const ValueCount& item) { return is_eligible(item); })) return false;
    Index body_row_count = 0;
    for (const ValueCount& item : body_ | std::views::take(kMinBodyRowCount)) body_row_count += item.count;
    if (body_row_count < kMinBodyRowCount) return false;
    if (max_count_ == 1) return is_scale() && is_code_like(inner_value_) && gap_ > kRemoteFactor * range_;
    if (is_negative_tail() && has_negative_sentinels()) return true;
    if (!std::ranges::all_of(tail_, is_code_like, &ValueCount::value)) return is_remote();
    // Small counts have gaps and ties by chance.
    if (std::abs(inner_value_) < 10 && count_edge_integers() == std::ssize(edge_)) {
      return is_scale() && has_improbable_gap();
    }
    // If few values are top-coded, those below them are far apart.
    const bool may_be_top_code = inner_value_ > 0 && max_count_ < kFrequentRowCount && !is_scale();
    if (gap_ > (may_be_top_code ? 2 : 1) * kIsolationFactor * edge_width_) return true;
    // The median spacing is not inflated by a real outlier at the edge.
    const double robust_width = kEdgeSpacingCount * compute_median(spacings_);
    return max_count_ >= kFrequentRowCount && !is_joined() && gap_ > kIsolationFactor * robust_width;
  }

 private:
  [[nodiscard]] bool is_eligible(const ValueCount& item) const {
    if (is_natural_limit(item.value)) return false;
    if (is_code_like(item.value)) return true;
    return is_integer(item.value) && std::ranges::any_of(tail_, [&](const ValueCount& other) {
             return other.count > 1 && std::abs(other.value - item.value) < kMaxFamilyDistance;
           });
  }
  [[nodiscard]] Index count_edge_integers() const {
    return std::ranges::count_if(edge_, is_integer, &ValueCount::value);
  }
  /// Returns whether the edge consists of consecutive integers.
  [[nodiscard]] bool is_scale() const {
    return is_integer(edge_.front().value) && std::ranges::count(spacings_, 1.0) == std::ssize(spacings_);
  }
  /// Returns whether the other values are repeated too, as after a join from larger areas.
  [[nodiscard]] bool is_joined() const { return edge_count_ > 1 && !is_scale(); }
  [[nodiscard]] bool is_negative_tail() const {
    return inner_value_ < 0 && body_.front().value >= 0 && tail_.front().value != -body_.back().value;
  }
  /// Returns whether the integers in the gap would have rows if the tail were real.
  [[nodiscard]] bool has_improbable_gap() const {
    const double empty_level_count = gap_ / compute_median(spacings_) - 1;
    return empty_level_count * std::min(edge_.front().count, max_count_) >= kMinExpectedGapRowCount;
  }

  /// Tests a tail that has all the negative values of the variable.
  [[nodiscard]] bool has_negative_sentinels() const {
    const bool is_isolated = gap_ > kIsolationFactor * edge_width_;
    if (!std::ranges::all_of(tail_, is_code_like, &ValueCount::value)) return is_isolated && !is_joined();
    if (is_isolated) return true;
    // Real negative integers would continue a scale without a gap, and be about as frequent as its other values.
    const bool is_adjacent = gap_ == 1 && count_edge_integers() == std::ssize(edge_);
    if (is_adjacent && is_scale() && std::ssize(body_) < kMinCountLevelCount) return false;
    const double peak_count = std::ranges::max(edge_, {}, &ValueCount::count).count;
    if (max_count_ > kSpikeFactor * (is_adjacent && tail_.size() > 1 ? peak_count : edge_count_)) return true;
    if (2 * count_edge_integers() < std::ssize(edge_)) {
      // Real negative values would be fractional, like the others.
      return edge_count_ == 1 ? max_count_ > 2 || gap_ > std::ranges::max(spacings_) : 2 * gap_ > edge_width_;
    }
    if (compute_median(spacings_) > 1) return false;
    if (has_improbable_gap()) return true;
    return tail_.size() == 1 && max_count_ >= kFrequentRowCount && std::ssize(body_) >= kMinCountLevelCount;
  }

  /// Returns whether the tail is too far from the body to be real, whatever its digits are.
  [[nodiscard]] bool is_remote() const {
    if (max_count_ < kSpikeFactor || gap_ <= kRemoteFactor * range_) return false;
    const double max_magnitude = std::max(std::abs(body_.front().value), std::abs(body_.back().value));
    const double ratio = std::abs(inner_value_) / max_magnitude;
    if (is_joined()) return ratio > kJoinedMagnitudeFactor;
    // Sizes are spread on a logarithmic scale, on which the gap must be isolating too.
    const double median = std::abs(body_[body_.size() / 2].value);
    const bool is_size = std::min(body_.front().value, body_.back().value) >= 0;
    return !is_size || ratio > std::max(kRemoteFactor, std::pow(max_magnitude / median, kIsolationFactor));
  }

  std::span<const ValueCount> tail_;
  std::span<const ValueCount> body_;
  std::span<const ValueCount> edge_;
  double inner_value_;
  double gap_;
  double range_;
  double edge_width_;
  /// The median frequency of the edge's values, and the largest one of the tail's.
  double edge_count_;
  Index max_count_;
  std::vector<double> spacings_;
};

/// Returns the number of leading `values` that are conventional sentinels and far from the other values.
Index count_conventional_sentinels(std::span<const ValueCount> values) {
  const auto first = std::ranges::find_if_not(values, is_conventional, &ValueCount::value);
  if (first == values.end()) return 0;
  const auto last = std::ranges::find_if_not(values | std::views::reverse, is_conventional, &ValueCount::value);
  const auto [min, max] = std::minmax(first->value, last->value);
  const auto is_far = [&](double value) {
    if (value >= 0) return value - max > kConventionalDistanceAbove * (max - min);
    return min >= 0 || min - value > kConventionalDistanceBelow * (max - min);
  };
  return std::ranges::find_if_not(values.begin(), first, is_far, &ValueCount::value) - values.begin();
}

/// Returns the number of leading `values` that are sentinels.
Index count_leading_sentinels(std::span<const ValueCount> values) {
  // A body needs two distinct values to have a spacing.
  for (Index size = std::min(kMaxTailSize, std::ssize(values) - 2); size > 0; --size) {
    if (TailTest(values, size).has_sentinels()) return size;
  }
  return count_conventional_sentinels(values);
}

/// Returns whether `extreme`, the minimum or maximum of `values`, can be part of a tail. Most variables need no
/// sorting.
bool can_end_tail(const Vector& values, double extreme, bool is_minimum) {
  if (is_natural_limit(extreme)) return false;
  if (is_code_like(extreme)) return true;
  // A small positive value is never remote.
  if (is_minimum && extreme > 0) return false;
  return is_integer(extreme) && ((values.array() - extreme).abs() < kMaxFamilyDistance).count() > 1;
}

ValueCounts count_distinct_values(const Vector& values) {
  Vector observed = values;
  const auto missing = std::ranges::remove_if(observed, [](double value) { return std::isnan(value); });
  ValueSorter sorter;
  sorter.sort_values(observed.head(observed.size() - std::ssize(missing)));
  ValueCounts counts;
  counts.reserve(sorter.get_sorted_values().size());
  for (const double value : sorter.get_sorted_values()) {
    if (counts.empty() || counts.back().value != value) counts.push_back({.value = value});
    ++counts.back().count;
  }
  return counts;
}

}  // namespace

bool SentinelSearch::is_ordinary(double value) const {
  // A sample's range is narrower than its population's: 99 is an ordinary percentage if the others end at 97.
  constexpr double kRangeMargin = 0.1;
  if (value < min && value <= 0 && min >= 0) return false;
  const double margin = kRangeMargin * (max - min);
  return value >= min - margin && value <= max + margin;
}

SentinelSearch find_sentinels(const Vector& values) {
  SentinelSearch result{.min = values.minCoeff<Eigen::PropagateNumbers>(),
                        .max = values.maxCoeff<Eigen::PropagateNumbers>()};
  if (std::isnan(result.min)) return result;
  if (!can_end_tail(values, result.min, /*is_minimum=*/true) &&
      !can_end_tail(values, result.max, /*is_minimum=*/false)) {
    return result;
  }
  ValueCounts counts = count_distinct_values(values);
  // Sentinels at one end can hide those at the other, so each end is searched twice.
  for (int pass = 0; pass < 4; ++pass) {
    const Index size = count_leading_sentinels(counts);
    result.sentinels.append_range(counts | std::views::take(size));
    counts.erase(counts.begin(), counts.begin() + size);
    std::ranges::reverse(counts);
  }
  std::ranges::sort(result.sentinels, {}, &ValueCount::value);
  result.min = counts.front().value;
  result.max = counts.back().value;
  return result;
}

}  // namespace indicarta
