#include "core/stats/value_sorter.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace indicarta {
namespace {

// The constants in this file affect only the speed.

constexpr Index kMaxInsertionSortSize = 24;

/// A key has this many more bits than the value count, so that few values share a key.
constexpr int kExtraKeyBits = 6;
/// A key must fit a signed 32-bit integer.
constexpr int kMaxKeyBits = 30;
constexpr int kMaxDigitBits = 12;
constexpr int kKeyShift = 32;
constexpr std::uint64_t kPositionMask = 0xffffffff;

/// A longer input is first partitioned into buckets, since the radix passes are slow outside the CPU cache.
constexpr Index kMaxUnpartitionedSize = 1 << 17;
constexpr Index kMeanBucketSize = 1 << 12;
constexpr Index kMaxBucketCount = 1 << 10;
/// The buckets span the range of a sample of about this size, which seldom includes an extreme outlier.
constexpr int kRangeSampleSize = 64;

/// A key consists of `digit_count` digits of `digit_bits` bits. The radix sort makes one pass per digit.
struct KeyLayout {
  int digit_count = 0;
  int digit_bits = 0;

  [[nodiscard]] int get_key_bits() const { return digit_count * digit_bits; }
};

KeyLayout choose_key_layout(Index value_count) {
  const int count_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value_count)));
  const int key_bits = std::min(kMaxKeyBits, count_bits + kExtraKeyBits);
  const int digit_count = (key_bits + kMaxDigitBits - 1) / kMaxDigitBits;
  return {.digit_count = digit_count, .digit_bits = (key_bits + digit_count - 1) / digit_count};
}

/// Sorts `count` items by key, least significant digit first. The passes alternate between the two arrays, so the
/// result is in `buffer` if `layout.digit_count` is odd, and otherwise in `items`.
void sort_items_by_key(std::uint64_t* items, std::uint64_t* buffer, Index count, KeyLayout layout) {
  const std::uint64_t digit_mask = (std::uint64_t{1} << layout.digit_bits) - 1;
  std::vector<std::uint32_t> offsets(digit_mask + 1);
  for (int shift = kKeyShift; shift < kKeyShift + layout.get_key_bits(); shift += layout.digit_bits) {
    std::ranges::fill(offsets, 0);
    for (Index i = 0; i < count; ++i) ++offsets[(items[i] >> shift) & digit_mask];
    std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0U);
    for (Index i = 0; i < count; ++i) {
      const std::uint64_t item = items[i];
      std::uint32_t& offset = offsets[(item >> shift) & digit_mask];
      buffer[offset] = item;
      ++offset;
    }
    std::swap(items, buffer);
  }
}

/// Permutes `order` and `values` by the positions in `items`. It overwrites those positions and `buffer`, and preserves
/// the keys.
void apply_permutation(std::uint64_t* items, std::uint64_t* buffer, Index count, int* order, double* values) {
  for (Index i = 0; i < count; ++i) {
    const std::uint64_t source = items[i] & kPositionMask;
    buffer[i] = std::bit_cast<std::uint64_t>(values[source]);
    items[i] = (items[i] & ~kPositionMask) | static_cast<std::uint32_t>(order[source]);
  }
  for (Index i = 0; i < count; ++i) {
    order[i] = static_cast<int>(items[i] & kPositionMask);
    values[i] = std::bit_cast<double>(buffer[i]);
  }
}

}  // namespace

void ValueSorter::sort_values(const Eigen::Ref<const Vector>& values) {
  order_.resize(values.size());
  sorted_values_.resize(values.size());
  Index begin = 0;
  for (const Index end : partition_into_buckets(values)) {
    items_.resize(std::max(std::ssize(items_), end - begin));
    item_buffer_.resize(items_.size());
    sort_range(values.data(), begin, end, 0);
    begin = end;
  }
}

std::vector<int> ValueSorter::partition_into_buckets(const Eigen::Ref<const Vector>& values) {
  const int count = static_cast<int>(values.size());
  const int bucket_count = static_cast<int>(std::min(count / kMeanBucketSize, kMaxBucketCount));
  double min_value = 0;
  double bucket_scale = 0;
  if (count > kMaxUnpartitionedSize) {
    const auto sample = values(Eigen::seq(0, count - 1, count / kRangeSampleSize));
    min_value = sample.minCoeff();
    bucket_scale = bucket_count / (sample.maxCoeff() - min_value);
  }
  if (!std::isnormal(bucket_scale)) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::copy(values, sorted_values_.begin());
    return {count};
  }

  bucket_indices_.resize(count);
  const double* input = values.data();
  std::uint16_t* bucket_indices = bucket_indices_.data();
  for (int i = 0; i < count; ++i) {
    const double bucket = (input[i] - min_value) * bucket_scale;
    bucket_indices[i] = static_cast<std::uint16_t>(std::min(std::max(bucket, 0.0), bucket_count - 1.0));
  }
  std::vector<int> offsets(bucket_count);
  for (int i = 0; i < count; ++i) ++offsets[bucket_indices[i]];
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0);
  for (int i = 0; i < count; ++i) {
    const int position = offsets[bucket_indices[i]];
    ++offsets[bucket_indices[i]];
    order_[position] = i;
    sorted_values_[position] = input[i];
  }
  return offsets;
}

void ValueSorter::sort_range_by_insertion(Index begin, Index end) {
  for (Index i = begin + 1; i < end; ++i) {
    for (Index k = i; k > begin && sorted_values_[k] < sorted_values_[k - 1]; --k) {
      std::swap(sorted_values_[k], sorted_values_[k - 1]);
      std::swap(order_[k], order_[k - 1]);
    }
  }
}

void ValueSorter::sort_range_by_comparison(const double* values, Index begin, Index end) {
  std::stable_sort(order_.begin() + begin, order_.begin() + end, [&](int a, int b) { return values[a] < values[b]; });
  for (Index i = begin; i < end; ++i) sorted_values_[i] = values[order_[i]];
}

// The key of a value is its linear quantization between the minimum and the maximum of the range. Values that share a
// key are sorted recursively, with keys for their own, much narrower, range.
void ValueSorter::sort_range(const double* values, Index begin, Index end, Index scratch_offset) {
  const Index count = end - begin;
  if (count <= kMaxInsertionSortSize) {
    sort_range_by_insertion(begin, end);
    return;
  }
  double* sorted_values = sorted_values_.data() + begin;
  const Eigen::Map<const Vector> range(sorted_values, count);
  const double min_value = range.minCoeff();
  const double range_width = range.maxCoeff() - min_value;
  if (range_width == 0) return;

  const KeyLayout layout = choose_key_layout(count);
  const double key_scale = (std::ldexp(1.0, layout.get_key_bits()) - 1) / range_width;
  if (!std::isnormal(key_scale)) {
    // The width overflows, or is too small to divide by.
    sort_range_by_comparison(values, begin, end);
    return;
  }

  std::uint64_t* items = items_.data() + scratch_offset;
  std::uint64_t* buffer = item_buffer_.data() + scratch_offset;
  for (Index i = 0; i < count; ++i) {
    const auto key = static_cast<std::int32_t>((sorted_values[i] - min_value) * key_scale);
    items[i] = (static_cast<std::uint64_t>(key) << kKeyShift) | static_cast<std::uint64_t>(i);
  }
  sort_items_by_key(items, buffer, count, layout);
  if (layout.digit_count % 2 == 1) std::swap(items, buffer);
  apply_permutation(items, buffer, count, order_.data() + begin, sorted_values);

  // Only values that share a key can be out of order. The recursion overwrites only the items of those values.
  Index finished_count = 0;
  for (Index i = 1; i < count; ++i) {
    if (sorted_values[i] >= sorted_values[i - 1]) continue;
    const std::uint64_t key = items[i] >> kKeyShift;
    Index run_begin = i - 1;
    while (run_begin > finished_count && (items[run_begin - 1] >> kKeyShift) == key) --run_begin;
    while (i < count && (items[i] >> kKeyShift) == key) ++i;
    sort_range(values, begin + run_begin, begin + i, scratch_offset + run_begin);
    finished_count = i;
  }
}

}  // namespace indicarta
