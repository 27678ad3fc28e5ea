#include "core/stats/rand_index.h"

#include <algorithm>
#include <ranges>

#include "core/base/partition.h"

namespace indicarta {
namespace {

/// Returns the number of unordered pairs within groups of the given `sizes`.
double count_pairs(const Eigen::ArrayXXd& sizes) { return (sizes * (sizes - 1)).sum() / 2; }

}  // namespace

double compute_adjusted_rand_index(std::span<const int> first_labels, std::span<const int> second_labels) {
  if (first_labels.empty()) return 1;
  Eigen::ArrayXXi counts =
      Eigen::ArrayXXi::Zero(std::ranges::max(first_labels) + 1, std::ranges::max(second_labels) + 1);
  for (const auto [first, second] : std::views::zip(first_labels, second_labels)) {
    if (first != Partition::kNone && second != Partition::kNone) ++counts(first, second);
  }
  if (counts.sum() < 2) return 1;
  const Eigen::ArrayXXd table = counts.cast<double>();
  const double first_pair_count = count_pairs(table.rowwise().sum());
  const double second_pair_count = count_pairs(table.colwise().sum());
  const double unit_count = table.sum();
  const double expected_count = first_pair_count * second_pair_count / (unit_count * (unit_count - 1) / 2);
  const double max_count = (first_pair_count + second_pair_count) / 2;
  // The two are equal only if both labelings have one group, or both have only singletons.
  return max_count > expected_count ? (count_pairs(table) - expected_count) / (max_count - expected_count) : 1;
}

}  // namespace indicarta
