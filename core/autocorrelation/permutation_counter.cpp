#include "core/autocorrelation/permutation_counter.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/autocorrelation/permutation_batch.h"

namespace indicarta {
namespace {

/// The number of permutations in one parallel task. Each task has its own random stream, so it affects the results.
constexpr Index kPermutationsPerTask = 1024;
/// The limits on the samples of one batch, and on their values. They affect only the speed.
constexpr Index kMaxBatchSize = 64;
constexpr Index kValuesPerBatch = 32'768;
/// The relative tolerance within which a permutation sum is tied with the observed sum. The same values give sums that
/// differ by rounding error if they are added in another order.
constexpr double kTieTolerance = 1e-12;
/// The test statistic is the sum plus this multiple of the tie-breaking sum. The product is far above kTieTolerance,
/// and far below the step between the z-scores of discrete values. The test is valid with any weight.
constexpr double kTieBreakWeight = 1e-7;

/// Returns the test statistic of a sample. `total` is `sum` plus the tie-breaking sum.
double compute_sample_statistic(int sign, double sum, double total) {
  return sign * (sum + kTieBreakWeight * (total - sum));
}

/// Returns the statistic that a permutation must reach to count as extreme for `query`.
double compute_threshold(const TailQuery& query) {
  const double tolerance = kTieTolerance * (query.sum_size + std::abs(query.sum));
  return compute_sample_statistic(query.sign, query.sum, query.sum + query.tie_break_sum) - tolerance;
}

/// Returns the index of the last of the ascending `thresholds` that is at most `statistic`; the first must be. Unlike
/// std::upper_bound(), it has no branch to mispredict.
Index find_bin(std::span<const double> thresholds, double statistic) {
  Index first = 0;
  for (Index length = std::ssize(thresholds); length > 1; length -= length / 2) {
    first += thresholds[first + length / 2] <= statistic ? length / 2 : 0;
  }
  return first;
}

/// Calls `visit` for each sample below `sample_count`, which is at most kMaxBatchSize, that satisfies `is_selected`. A
/// bit mask separates the two steps, so that the first has no branch.
void visit_selected_samples(Index sample_count, const auto& is_selected, const auto& visit) {
  std::uint64_t mask = 0;
  for (Index sample = 0; sample < sample_count; ++sample) mask |= std::uint64_t{is_selected(sample)} << sample;
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

/// The queries with the same sizes and sign. They have the same null distribution, except in the permutations that
/// sample a query's excluded value.
struct QueryGroup {
  int sample_size = 0;
  int sum_size = 0;
  int sign = 1;
  Index permutation_count = 0;
  std::vector<int> query_indices;
  /// The distinct thresholds of the queries, in ascending order.
  std::vector<double> thresholds;
  /// The bin `first_bin` + i counts the statistics in [`thresholds[i]`, `thresholds[i + 1]`).
  Index first_bin = 0;
};

/// The buffers and the counts of one thread.
struct CounterThreadState {
  PermutationBatch batch;
  std::vector<int> bin_counts;
};

/// Counts the extreme permutations of all queries. One sample serves every group, which uses a prefix of it. The counts
/// are integers, so the order of the threads does not affect them.
class ExtremeSumCounter {
 public:
  /// `population` and `queries` must outlive the counter.
  ExtremeSumCounter(const Vector& population, std::span<const TailQuery> queries,
                    const PermutationCountFunction& get_permutation_count, const Execution& execution)
      : population_(&population),
        queries_(queries),
        query_bins_(queries.size()),
        corrections_(queries.size()),
        thread_states_(execution.get_thread_count()) {
    group_queries();
    execution.parallel_for(std::ssize(groups_), [&](Index group_index, int) { sort_thresholds(groups_[group_index]); });
    for (QueryGroup& group : groups_) {
      group.permutation_count = get_permutation_count(group.sample_size);
      group.first_bin = bin_count_;
      bin_count_ += std::ssize(group.thresholds);
    }
    index_exclusions();
  }

  [[nodiscard]] Index get_max_permutation_count() const { return groups_.front().permutation_count; }

  /// Samples and counts the permutations with the indices [`begin`, `end`). Each thread has its own `worker` index.
  void run_permutations(Index begin, Index end, Seed seed, int worker, const Execution& execution) {
    CounterThreadState& state = thread_states_[worker];
    state.bin_counts.resize(bin_count_);
    Random random(seed, begin);
    std::span<const QueryGroup> active_groups = groups_;
    for (Index permutation = begin; permutation < end;) {
      while (active_groups.back().permutation_count <= permutation) {
        active_groups = active_groups.first(active_groups.size() - 1);
      }
      execution.throw_if_cancelled();
      const QueryGroup& last_group = active_groups.back();
      // One more value replaces an excluded one.
      const Index sample_size =
          std::min<Index>(last_group.sample_size + (excluding_queries_.empty() ? 0 : 1), population_->size());
      const Index batch_size = std::min({kMaxBatchSize, 1 + kValuesPerBatch / sample_size, end - permutation,
                                         last_group.permutation_count - permutation});
      state.batch.draw_samples(*population_, batch_size, sample_size, random);
      for (const QueryGroup& group : active_groups) update_bin_counts(group, state);
      if (!excluding_queries_.empty()) correct_excluded_samples(state.batch, active_groups);
      permutation += batch_size;
    }
  }

  /// Returns the number of extreme permutations of each query.
  [[nodiscard]] std::vector<int> collect_counts() const {
    std::vector<int> bin_counts(bin_count_);
    for (const CounterThreadState& state : thread_states_) {
      std::ranges::transform(state.bin_counts, bin_counts, bin_counts.begin(), std::plus());
    }
    std::vector<int> counts(queries_.size());
    for (const QueryGroup& group : groups_) {
      const auto tail_counts = std::span(bin_counts).subspan(group.first_bin, group.thresholds.size());
      std::partial_sum(tail_counts.rbegin(), tail_counts.rend(), tail_counts.rbegin());
      for (const int i : group.query_indices) counts[i] = tail_counts[query_bins_[i]] + corrections_[i];
    }
    return counts;
  }

 private:
  void group_queries() {
    boost::unordered_flat_map<std::tuple<int, int, int>, std::vector<int>> queries_by_group;
    for (int i = 0; i < std::ssize(queries_); ++i) {
      queries_by_group[{queries_[i].get_sample_size(), queries_[i].sum_size, queries_[i].sign}].push_back(i);
    }
    for (auto& [key, query_indices] : queries_by_group) {
      const auto [sample_size, sum_size, sign] = key;
      groups_.push_back(
          {.sample_size = sample_size, .sum_size = sum_size, .sign = sign, .query_indices = std::move(query_indices)});
    }
    std::ranges::sort(groups_, {}, &QueryGroup::sample_size);
  }

  /// Sets the thresholds of `group`, and the bins of its queries.
  void sort_thresholds(QueryGroup& group) {
    std::vector<std::pair<double, int>> thresholds;
    thresholds.reserve(group.query_indices.size());
    for (const int i : group.query_indices) thresholds.emplace_back(compute_threshold(queries_[i]), i);
    std::ranges::sort(thresholds, {}, &std::pair<double, int>::first);
    for (const auto& [threshold, query_index] : thresholds) {
      if (group.thresholds.empty() || threshold > group.thresholds.back()) group.thresholds.push_back(threshold);
      query_bins_[query_index] = static_cast<int>(group.thresholds.size()) - 1;
    }
  }

  void index_exclusions() {
    for (int group_index = 0; group_index < std::ssize(groups_); ++group_index) {
      for (const int query_index : groups_[group_index].query_indices) {
        const int excluded_index = queries_[query_index].excluded_index;
        if (excluded_index < 0) continue;
        excluding_queries_.resize(population_->size());
        excluding_groups_.resize(population_->size(), std::numeric_limits<int>::max());
        excluding_queries_[excluded_index] = query_index;
        excluding_groups_[excluded_index] = group_index;
      }
    }
  }

  static void update_bin_counts(const QueryGroup& group, CounterThreadState& state) {
    const auto& prefix_sums = state.batch.get_prefix_sums();
    const auto compute_statistic = [&](Index sample) {
      return compute_sample_statistic(group.sign, prefix_sums(sample, group.sum_size),
                                      prefix_sums(sample, group.sample_size));
    };
    const double min_threshold = group.thresholds.front();
    visit_selected_samples(
        prefix_sums.rows(), [&](Index sample) { return compute_statistic(sample) >= min_threshold; },
        [&](Index sample) {
          ++state.bin_counts[group.first_bin + find_bin(group.thresholds, compute_statistic(sample))];
        });
  }

  /// Corrects the count of each query of `groups`, a prefix of all groups, whose excluded value is in a sample.
  void correct_excluded_samples(const PermutationBatch& batch, std::span<const QueryGroup> groups) {
    for (Index position = 0; position < groups.back().sample_size; ++position) {
      const auto indices = batch.get_indices().col(position);
      visit_selected_samples(
          indices.size(), [&](Index sample) { return excluding_groups_[indices(sample)] < std::ssize(groups); },
          [&](Index sample) { correct_count(batch, sample, position); });
    }
  }

  /// Corrects the count of the query that excludes the value at `position` of `sample`. The later values move up.
  void correct_count(const PermutationBatch& batch, Index sample, Index position) {
    const int excluded_index = batch.get_indices()(sample, position);
    const QueryGroup& group = groups_[excluding_groups_[excluded_index]];
    const auto prefix_sums = batch.get_prefix_sums().row(sample);
    const auto sum_remaining = [&](int size) {
      const int shift = position < size ? 1 : 0;
      return prefix_sums(size + shift) - shift * (*population_)(excluded_index);
    };
    const double counted =
        compute_sample_statistic(group.sign, prefix_sums(group.sum_size), prefix_sums(group.sample_size));
    const double corrected =
        compute_sample_statistic(group.sign, sum_remaining(group.sum_size), sum_remaining(group.sample_size));
    if (std::max(counted, corrected) < group.thresholds.front()) return;
    const int query_index = excluding_queries_[excluded_index];
    const double threshold = group.thresholds[query_bins_[query_index]];
    const int correction = static_cast<int>(corrected >= threshold) - static_cast<int>(counted >= threshold);
    if (correction != 0) corrections_[query_index] += correction;
  }

  const Vector* population_;
  std::span<const TailQuery> queries_;
  /// In ascending order of sample size, so the permutation counts do not increase.
  std::vector<QueryGroup> groups_;
  Index bin_count_ = 0;
  /// The index of each query's threshold among those of its group.
  std::vector<int> query_bins_;
  /// The query that excludes each value of the population, and its group, which is the maximum int if there is none.
  /// They are empty if no query excludes a value.
  std::vector<int> excluding_queries_;
  std::vector<int> excluding_groups_;
  /// The sum of the corrections that correct_excluded_samples() has made to each query.
  std::vector<std::atomic<int>> corrections_;
  std::vector<CounterThreadState> thread_states_;
};

}  // namespace

std::vector<int> count_extreme_permutations(const Vector& population, std::span<const TailQuery> queries,
                                            const PermutationCountFunction& get_permutation_count, Seed seed,
                                            const Execution& execution) {
  if (queries.empty()) return {};
  ExtremeSumCounter counter(population, queries, get_permutation_count, execution.without_progress());
  const auto run_block = [&](Index begin, Index end, int worker) {
    counter.run_permutations(begin, end, seed, worker, execution);
  };
  execution.parallel_for_blocks(counter.get_max_permutation_count(), kPermutationsPerTask, run_block);
  return counter.collect_counts();
}

}  // namespace indicarta
