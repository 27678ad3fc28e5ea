#pragma once

#include <span>
#include <vector>

#include "core/stats/value_sorter.h"

namespace indicarta {

/// Ranks units by their index values, and divides them into quantile classes.
///
/// Adjacent values that differ by at most 1e-12 (relative, for magnitudes above 1) are tied, so that the order of a
/// floating-point summation does not affect the ranks. A position is an index into get_order().
class Ranking {
 public:
  Ranking() = default;
  explicit Ranking(const Vector& values) { compute_ranks(values); }

  /// Replaces the ranking by that of `values`, and reuses the allocated memory.
  void compute_ranks(const Vector& values);

  /// Returns each unit's competition rank: 1 + the number of units with a higher value.
  [[nodiscard]] const std::vector<int>& get_ranks() const { return ranks_; }
  /// Returns the units in ascending order of value.
  [[nodiscard]] const std::vector<int>& get_order() const { return sorter_.get_order(); }
  /// Returns each unit's percentile rank: the percentage of units below it, with the unit and its ties counting half.
  [[nodiscard]] Vector compute_percentiles() const;

  /// Returns the first position of each class except the lowest. The classes divide the sum of `populations` equally,
  /// or the unit count if `populations` is empty. A run of tied units is assigned to the class that contains its
  /// midpoint, so a class may be empty.
  [[nodiscard]] std::vector<Index> find_class_starts(int class_count, const Vector& populations) const;
  /// Returns the breaks between the classes of find_class_starts(). Each is the midpoint of the two adjacent values.
  [[nodiscard]] std::vector<double> compute_class_breaks(int class_count, const Vector& populations) const;
  /// Returns each unit's class: 1 + the number of the non-decreasing `class_breaks` that are below its value.
  [[nodiscard]] std::vector<int> assign_classes(std::span<const double> class_breaks) const;

 private:
  /// Returns the position after the last unit that is tied with `unit`.
  [[nodiscard]] Index get_tie_end(int unit) const;

  ValueSorter sorter_;
  std::vector<int> ranks_;
};

}  // namespace indicarta
