#pragma once

#include <cstdint>
#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// A stable argsort of finite doubles. It is a linear-time radix sort that reuses its buffers between calls.
///
/// Each rank simulation of the composite index sorts all units. boost::sort::spreadsort is not stable, and took 3.5 to
/// 6 times as long on 100,000 log-normal and normal values. That would cancel the simulations' speedup over NumPy,
/// which the benchmark `index:uncertainty` measures.
class ValueSorter {
 public:
  void sort_values(const Eigen::Ref<const Vector>& values);

  /// Returns the indices of the values in ascending order of value. Equal values keep their input order.
  [[nodiscard]] const std::vector<int>& get_order() const { return order_; }
  [[nodiscard]] const std::vector<double>& get_sorted_values() const { return sorted_values_; }

 private:
  /// Fills `order_` and `sorted_values_` with unsorted buckets that cover ascending ranges of value and fit the CPU
  /// cache. Returns the end offset of each bucket.
  std::vector<int> partition_into_buckets(const Eigen::Ref<const Vector>& values);
  /// Sorts the positions [`begin`, `end`). It overwrites `end - begin` elements of `items_` and of `item_buffer_`,
  /// starting at `scratch_offset`. `values` is the unsorted input.
  void sort_range(const double* values, Index begin, Index end, Index scratch_offset);
  void sort_range_by_insertion(Index begin, Index end);
  void sort_range_by_comparison(const double* values, Index begin, Index end);

  std::vector<int> order_;
  std::vector<double> sorted_values_;
  std::vector<std::uint16_t> bucket_indices_;
  /// An item packs a radix key into its high 32 bits, and a position into its low 32 bits.
  std::vector<std::uint64_t> items_;
  std::vector<std::uint64_t> item_buffer_;
};

}  // namespace indicarta
