#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/base/random.h"

namespace indicarta {

/// A one-sided test of the sum of `sum_size` values. Under the null hypothesis, they are sampled from a population
/// without replacement. The sum of `tie_break_size` further values orders the samples that have the same sum.
struct TailQuery {
  double sum = 0;
  double tie_break_sum = 0;
  int sum_size = 0;
  int tie_break_size = 0;
  /// 1 for the upper tail, and -1 for the lower tail.
  int sign = 1;
  /// The index of a value that is not sampled, as in a conditional test, or -1. It may occur in only one query.
  int excluded_index = -1;

  [[nodiscard]] int get_sample_size() const { return sum_size + tie_break_size; }
};

/// Returns the number of permutations for a query's `sample_size`. It must not increase with `sample_size`.
using PermutationCountFunction = std::function<Index(Index sample_size)>;

/// Returns, for each query, the number of permutations that are at least as extreme as its observed sums. Sums that
/// differ only by rounding error are tied, and ties in both sums count as extreme.
///
/// `population` holds z-scores, and enough of them for each query. All queries share the permutations, so the time
/// depends on the maximum sample size, and not on their total. The result does not depend on the thread count.
[[nodiscard]] std::vector<int> count_extreme_permutations(const Vector& population, std::span<const TailQuery> queries,
                                                          const PermutationCountFunction& get_permutation_count,
                                                          Seed seed, const Execution& execution = {});

}  // namespace indicarta
