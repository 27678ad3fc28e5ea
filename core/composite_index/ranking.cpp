#include "core/composite_index/ranking.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace indicarta {
namespace {

/// This is about 4,500 times the machine epsilon, which covers the rounding error of a sum of hundreds of terms.
constexpr double kRelativeTieTolerance = 1e-12;

double get_tie_tolerance(double value) { return kRelativeTieTolerance * std::max(1.0, std::abs(value)); }

bool is_distinct(double lower, double upper) { return upper - lower > get_tie_tolerance(upper); }

/// Returns a value that separates the first `position` of `sorted_values` from the others.
double compute_break(const std::vector<double>& sorted_values, Index position) {
  if (position == 0) return sorted_values.front() - get_tie_tolerance(sorted_values.front());
  if (position == std::ssize(sorted_values)) return sorted_values.back() + get_tie_tolerance(sorted_values.back());
  return std::midpoint(sorted_values[position - 1], sorted_values[position]);
}

}  // namespace

void Ranking::compute_ranks(const Vector& values) {
  sorter_.sort_values(values);
  const int unit_count = static_cast<int>(values.size());
  ranks_.resize(unit_count);
  const double* sorted_values = sorter_.get_sorted_values().data();
  const int* order = sorter_.get_order().data();
  int rank = 1;
  for (int position = unit_count - 1; position >= 0; --position) {
    ranks_[order[position]] = rank;
    if (position > 0 && is_distinct(sorted_values[position - 1], sorted_values[position])) {
      rank = unit_count - position + 1;
    }
  }
}

Index Ranking::get_tie_end(int unit) const { return std::ssize(ranks_) + 1 - ranks_[unit]; }

Vector Ranking::compute_percentiles() const {
  const std::vector<double>& sorted_values = sorter_.get_sorted_values();
  const Index unit_count = std::ssize(ranks_);
  Vector percentiles(unit_count);
  Index tie_begin = 0;
  for (Index tie_end = 1; tie_end <= unit_count; ++tie_end) {
    if (tie_end < unit_count && !is_distinct(sorted_values[tie_end - 1], sorted_values[tie_end])) continue;
    const double percentile = 50.0 * static_cast<double>(tie_begin + tie_end) / static_cast<double>(unit_count);
    for (Index position = tie_begin; position < tie_end; ++position) percentiles(get_order()[position]) = percentile;
    tie_begin = tie_end;
  }
  return percentiles;
}

std::vector<Index> Ranking::find_class_starts(int class_count, const Vector& populations) const {
  const std::vector<int>& order = get_order();
  std::vector<double> prefix_sums(populations.size() + 1);
  for (Index i = 0; i < populations.size(); ++i) prefix_sums[i + 1] = prefix_sums[i] + populations(order[i]);
  const auto get_population_before = [&](Index position) {
    return populations.size() == 0 ? static_cast<double>(position) : prefix_sums[position];
  };

  std::vector<Index> class_starts;
  for (int k = 1; k < class_count; ++k) {
    // The boundary is k / class_count of the total. Both sides of each comparison are multiplied by class_count, so
    // that they are exact for integer populations.
    const double scaled_boundary = get_population_before(std::ssize(order)) * k;
    const auto is_below_boundary = [&](int unit) {
      return get_population_before(get_tie_end(unit)) * class_count < scaled_boundary;
    };
    // The run of tied units that contains the boundary is assigned to the class that contains its midpoint.
    const Index tie_begin = std::ranges::partition_point(order, is_below_boundary) - order.begin();
    const Index tie_end = get_tie_end(order[tie_begin]);
    const double doubled_midpoint = get_population_before(tie_begin) + get_population_before(tie_end);
    class_starts.push_back(doubled_midpoint * class_count >= 2 * scaled_boundary ? tie_begin : tie_end);
  }
  return class_starts;
}

std::vector<double> Ranking::compute_class_breaks(int class_count, const Vector& populations) const {
  std::vector<double> class_breaks;
  for (const Index class_start : find_class_starts(class_count, populations)) {
    class_breaks.push_back(compute_break(sorter_.get_sorted_values(), class_start));
  }
  return class_breaks;
}

std::vector<int> Ranking::assign_classes(std::span<const double> class_breaks) const {
  const std::vector<double>& sorted_values = sorter_.get_sorted_values();
  std::vector<int> classes(ranks_.size());
  int lower_break_count = 0;
  for (std::size_t position = 0; position < classes.size(); ++position) {
    while (lower_break_count < std::ssize(class_breaks) && class_breaks[lower_break_count] < sorted_values[position]) {
      ++lower_break_count;
    }
    classes[get_order()[position]] = 1 + lower_break_count;
  }
  return classes;
}

}  // namespace indicarta
