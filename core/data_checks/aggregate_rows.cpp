#include "core/data_checks/aggregate_rows.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>
#include <set>

#include "core/base/partition.h"
#include "core/base/random.h"
#include "core/data_checks/sum_matcher.h"

namespace indicarta {
namespace {

/// The false-alarm probability for a grand total, given that one row is about as large as all others together. That
/// condition is rare, and more so among many rows.
constexpr double kTotalSignificance = 0.01;
constexpr double kLargeTableTotalSignificance = 0.03;
constexpr Index kLargeTableRowCount = 20;
/// A match with a larger probability is no evidence, even among many.
constexpr double kMaxMatchProbability = 0.02;
/// The number of levels of a hierarchy that are searched.
constexpr int kMaxLevelCount = 5;
/// The number of cells that are searched, and that of the rows in the shuffled copies of a sequence. They bound the
/// time on large tables, whose many subtotals are significant with few variables.
constexpr Index kMaxCellCount = 200'000;
constexpr Index kMinVariableCount = 3;
constexpr Index kShuffledRowCount = 20'000;

/// Returns the non-negative variables with the largest ratios of maximum to sum, which a total raises.
std::vector<int> select_additive_variables(const RowMatrix& values) {
  RowVector sums = RowVector::Zero(values.cols());
  RowVector minima = sums;
  RowVector maxima = sums;
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < values.cols(); ++j) {
      const double value = std::isnan(values(i, j)) ? 0 : values(i, j);
      sums(j) += value;
      minima(j) = std::min(minima(j), value);
      maxima(j) = std::max(maxima(j), value);
    }
  }
  std::vector<int> variables = make_index_range(values.cols());
  std::erase_if(variables, [&](int j) { return minima(j) < 0 || sums(j) == maxima(j); });
  std::ranges::stable_sort(variables, std::greater(), [&](int j) { return maxima(j) / sums(j); });
  const Index max_count = std::clamp(kMaxCellCount / values.rows(), kMinVariableCount, kMaxMatchedVariables);
  variables.resize(std::min(std::ssize(variables), max_count));
  return variables;
}

/// Returns the logarithm of a bound on the probability that a Poisson variable with the given `mean` reaches `count`.
double bound_log_poisson_tail(double mean, double count) {
  // The factorial is bounded by Stirling's formula.
  return count * (std::log(mean / count) + 1) - 0.5 * std::log(2 * std::numbers::pi * count);
}

class AggregateSearch {
 public:
  AggregateSearch(RowMatrix values, const std::vector<std::vector<int>>& groupings, const Execution& execution)
      : values_(std::move(values)), execution_(execution), is_aggregate_(values_.rows()) {
    for (Index j = 0; j < values_.cols(); ++j) units_.push_back(estimate_rounding_unit(values_.col(j)));
    sequences_.push_back(make_index_range(values_.rows()));
    sequences_.push_back(sequences_.front() | std::views::reverse | std::ranges::to<std::vector>());
    for (const std::vector<int>& labels : groupings) sequences_.push_back(sort_by_group(labels));
  }

  AggregateRows find_rows() {
    // Without the subtotals of one level, those of the next are the sums of consecutive rows.
    for (int level = 0; level < kMaxLevelCount; ++level) {
      if (!remove_subtotals()) break;
    }
    remove_total();
    std::ranges::sort(result_.rows);
    return result_;
  }

 private:
  /// Returns the rows in the order of `labels`, with the largest row of each label first.
  [[nodiscard]] std::vector<int> sort_by_group(const std::vector<int>& labels) const {
    std::vector<int> offsets(labels.size() + 1);
    for (const int label : labels) ++offsets[label + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<int> ends = offsets;
    std::vector<int> rows(labels.size());
    for (int row = 0; row < std::ssize(labels); ++row) {
      int& first = rows[offsets[labels[row]]];
      int& current = rows[ends[labels[row]]++];
      current = row;
      if (values_(row, 0) > values_(first, 0) || std::isnan(values_(first, 0))) std::swap(first, current);
    }
    return rows;
  }

  [[nodiscard]] std::vector<int> select_remaining_rows(std::vector<int> rows) const {
    std::erase_if(rows, [&](int row) { return is_aggregate_[row]; });
    return rows;
  }

  void remove_row(const SumMatch& match) {
    if (result_.rows.empty()) result_.variable = match.variable;
    is_aggregate_[match.row] = true;
    result_.rows.push_back(match.row);
  }

  /// Returns the mean number of matches in shuffled copies of `rows` that are as close as the last of `matches`. It
  /// exceeds the estimate if the values are on a lattice that the rounding unit misses, as percentile ranks are. The
  /// shuffle is local, because the rates of rare events are on a lattice among rows of a similar population.
  [[nodiscard]] double count_shuffled_matches(const std::vector<int>& rows, std::span<const SumMatch> matches) const {
    constexpr Index kBlockSize = 24;
    // A shuffle of a small table can reproduce a real sum, which is one of `matches` or the total above them.
    const auto get_value = [&](int row) { return std::fmax(values_(row, matches.front().variable), 0); };
    std::set<int> excluded_rows = {std::ranges::max(rows, {}, get_value)};
    for (const SumMatch& match : matches) excluded_rows.insert(match.row);
    const Index shuffle_count = kShuffledRowCount / std::ssize(rows) + 1;
    Random random(/*seed=*/1);
    double match_count = 0;
    for (Index shuffle = 0; shuffle < shuffle_count; ++shuffle) {
      execution_.throw_if_cancelled();
      std::vector<int> shuffled_rows = rows;
      for (Index begin = 0; begin < std::ssize(rows); begin += kBlockSize) {
        auto block = std::span(shuffled_rows).subspan(begin, std::min(kBlockSize, std::ssize(rows) - begin));
        random.shuffle(block);
      }
      const SumMatcher matcher(values_, units_, std::move(shuffled_rows));
      for (const SumMatch& match : matcher.find_subtotals(2, 2 * matches.back().probability)) {
        if (!excluded_rows.contains(match.row)) ++match_count;
      }
    }
    return match_count / shuffle_count;
  }

  /// Returns false for scattered matches of fractions: rows of equal population have rates that add up exactly.
  [[nodiscard]] bool is_plausible_hierarchy(std::span<const SumMatch> matches, Index row_count) const {
    constexpr double kMinMemberShare = 0.25;
    Index member_count = 0;
    for (const SumMatch& match : matches) {
      if (units_[match.variable] >= 1) return true;
      member_count += match.member_count;
    }
    return member_count >= kMinMemberShare * row_count;
  }

  /// Returns the matches in the sequence `rows` if they are too many or too close for chance, and none otherwise.
  [[nodiscard]] std::vector<SumMatch> find_significant_matches(const std::vector<int>& rows) const {
    auto matches = SumMatcher(values_, units_, rows).find_subtotals(2, kMaxMatchProbability);
    std::ranges::stable_sort(matches, {}, &SumMatch::probability);
    const auto row_count = static_cast<double>(rows.size());
    // The significance is divided among the sequences, and among the counts r with the weights 1 / (r (r + 1)).
    const auto compute_log_p = [&](double mean, double count) {
      return bound_log_poisson_tail(mean, count) + std::log(count * (count + 1) * sequences_.size());
    };
    // Rows that are repeated repeat their coincidences, so each value counts once.
    std::set<double> totals;
    double best_log_p = std::log(kSignificance);
    std::size_t best_size = 0;
    double best_count = 0;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      totals.insert(values_(matches[i].row, matches[i].variable));
      const double log_p = compute_log_p(row_count * matches[i].probability, totals.size());
      if (log_p > best_log_p) continue;
      best_log_p = log_p;
      best_size = i + 1;
      best_count = totals.size();
    }
    if (best_size == 0 || !is_plausible_hierarchy(std::span(matches).first(best_size), std::ssize(rows))) return {};
    // Even a local shuffle separates the most similar rows, which match most often.
    constexpr double kShuffleSafetyFactor = 3;
    const double shuffled_count =
        kShuffleSafetyFactor * count_shuffled_matches(rows, std::span(matches).first(best_size));
    if (shuffled_count >= best_count) return {};
    if (shuffled_count > 0 && compute_log_p(shuffled_count, best_count) > std::log(kSignificance)) return {};
    // Weaker matches are kept while few of all are expected to be false.
    constexpr double kMaxFalseShare = 0.02;
    while (best_size < matches.size() && row_count * matches[best_size].probability < kMaxFalseShare * best_size) {
      ++best_size;
    }
    matches.resize(best_size);
    return matches;
  }

  /// Removes the subtotals of the sequence that has the most. Returns whether there were any.
  bool remove_subtotals() {
    if (std::ssize(result_.rows) + 3 > values_.rows()) return false;
    std::vector<std::vector<SumMatch>> matches(sequences_.size());
    execution_.parallel_for(std::ssize(sequences_), [&](Index index, int) {
      matches[index] = find_significant_matches(select_remaining_rows(sequences_[index]));
    });
    const auto best = std::ranges::max_element(matches, {}, [](const auto& items) { return items.size(); });
    if (best->empty()) return false;
    const SumMatcher matcher(values_, units_, select_remaining_rows(sequences_[best - matches.begin()]));
    for (const SumMatch& match : *best) remove_row(match);
    // In a table with subtotals, a row that equals the next one is the subtotal of a single member, unless such rows
    // are the majority.
    std::vector<SumMatch> singles = matcher.find_subtotals(1, kMaxMatchProbability / values_.rows());
    std::erase_if(singles, [&](const SumMatch& match) { return is_aggregate_[match.row]; });
    if (singles.size() > best->size()) return true;
    for (const SumMatch& match : singles) remove_row(match);
    return true;
  }

  /// Removes the closest matches of a sequence if they add up to `level_count` times `total`, which confirms them even
  /// if none is significant. Returns whether they do.
  bool remove_implied_subtotals(const SumMatch& total, int level_count) {
    for (const std::vector<int>& sequence : sequences_) {
      const SumMatcher matcher(values_, units_, select_remaining_rows(sequence));
      auto matches = matcher.find_subtotals(2, /*max_probability=*/0.5);
      std::ranges::stable_sort(matches, {}, &SumMatch::probability);
      double remainder = level_count * values_(total.row, total.variable);
      for (std::size_t i = 0; i < matches.size(); ++i) {
        remainder -= values_(matches[i].row, total.variable);
        if (!(std::abs(remainder) <= units_[total.variable] * std::sqrt(i + 2))) continue;
        for (const SumMatch& match : matches | std::views::take(i + 1)) remove_row(match);
        return true;
      }
    }
    return false;
  }

  void remove_total() {
    const std::vector<int> remaining_rows = select_remaining_rows(sequences_.front());
    const Index other_count = std::ssize(remaining_rows) - 1;
    if (other_count < kMinOtherRowCount) return;
    const double significance = other_count < kLargeTableRowCount ? kTotalSignificance : kLargeTableTotalSignificance;
    for (Index lead = 0; lead < values_.cols(); ++lead) {
      const Eigen::ArrayXd column = values_(remaining_rows, lead);
      const Eigen::ArrayXd observed = column.isNaN().select(0.0, column);
      Index largest_index = 0;
      const double ratio = observed.sum() / observed.maxCoeff(&largest_index);
      if (!(ratio < kMaxLevelCount + 0.5) || (observed > 0).count() <= kMinOtherRowCount) continue;
      // Each complete level of subtotals adds the total once more.
      const int multiple = std::max(1, static_cast<int>(std::lround(ratio)) - 1);
      // The sum of a few ranks is a multiple of the largest one.
      if (multiple > 1 && other_count < kLargeTableRowCount) continue;
      std::vector<int> rows = remaining_rows;
      std::swap(rows.front(), rows[largest_index]);
      const SumMatch match = SumMatcher(values_, units_, std::move(rows)).match_total(lead, multiple);
      if (match.probability > (multiple == 1 ? significance : kSignificance)) continue;
      remove_row(match);
      result_.has_unidentified_subtotals = multiple > 1 && !remove_implied_subtotals(match, multiple - 1);
      return;
    }
  }

  RowMatrix values_;
  Execution execution_;
  std::vector<double> units_;
  /// Orders of the rows in which a subtotal may come directly before its members.
  std::vector<std::vector<int>> sequences_;
  std::vector<bool> is_aggregate_;
  AggregateRows result_;
};

}  // namespace

AggregateRows find_aggregate_rows(const RowMatrix& values, const std::vector<std::vector<int>>& groupings,
                                  const Execution& execution) {
  const std::vector<int> variables = select_additive_variables(values);
  if (variables.empty()) return {};
  AggregateRows result = AggregateSearch(values(Eigen::placeholders::all, variables), groupings, execution).find_rows();
  result.variable = variables[result.variable];
  return result;
}

}  // namespace indicarta
