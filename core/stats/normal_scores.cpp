#include "core/stats/normal_scores.h"

#include <algorithm>
#include <cmath>

#include "core/stats/distributions.h"
#include "core/stats/value_sorter.h"

namespace indicarta {
namespace {

/// A table with more knots is thinned. A saved model stores it, and this many knots take about 0.5 MB.
constexpr Index kMaxExactKnotCount = 10'000;
/// The largest error of a score in a thinned table. It is about the standard error of the median of a million normal
/// values, 0.0013, and leaves about 4,000 knots.
constexpr double kMaxScoreError = 0.002;
constexpr Index kRowsPerTask = 4096;

/// Returns a table with a knot for each distinct value.
NormalScoreTable make_exact_table(const std::vector<double>& sorted_values) {
  const Index count = std::ssize(sorted_values);
  NormalScoreTable table;
  Index tie_begin = 0;
  for (Index tie_end = 1; tie_end <= count; ++tie_end) {
    if (tie_end < count && sorted_values[tie_end] == sorted_values[tie_begin]) continue;
    const double probability = static_cast<double>(tie_begin + tie_end) / static_cast<double>(2 * count);
    // Adding zero converts -0 to 0, so that the knot does not depend on which of the two comes first.
    table.values.push_back(sorted_values[tie_begin] + 0.0);
    table.scores.push_back(compute_normal_quantile(probability));
    tie_begin = tie_end;
  }
  return table;
}

/// Omits knots only between two whose scores differ by at most kMaxScoreError. Both the exact and the interpolated
/// score of an omitted knot lie between those two scores, which bounds the error for any distribution.
NormalScoreTable thin_table(const NormalScoreTable& table) {
  const Index last = std::ssize(table.values) - 1;
  NormalScoreTable thinned;
  for (Index knot = 0; knot <= last; ++knot) {
    const bool is_required =
        knot == 0 || knot == last || table.scores[knot + 1] - thinned.scores.back() > kMaxScoreError;
    if (!is_required) continue;
    thinned.values.push_back(table.values[knot]);
    thinned.scores.push_back(table.scores[knot]);
  }
  return thinned;
}

}  // namespace

double NormalScoreTable::compute_score(double value) const {
  if (std::isnan(value)) return value;
  if (value <= values.front()) return scores.front();
  if (value >= values.back()) return scores.back();
  const auto upper = std::ranges::upper_bound(values, value) - values.begin();
  const auto lower = upper - 1;
  const double fraction = (value - values[lower]) / (values[upper] - values[lower]);
  return std::lerp(scores[lower], scores[upper], fraction);
}

NormalScoreTable fit_normal_scores(const Vector& values) {
  std::vector<double> observed_values(values.begin(), values.end());
  std::erase_if(observed_values, [](double value) { return std::isnan(value); });
  ValueSorter sorter;
  sorter.sort_values(Eigen::Map<const Vector>(observed_values.data(), std::ssize(observed_values)));
  NormalScoreTable table = make_exact_table(sorter.get_sorted_values());
  if (std::ssize(table.values) > kMaxExactKnotCount) return thin_table(table);
  return table;
}

RowMatrix apply_normal_scores(const RowMatrix& values, std::span<const NormalScoreTable> tables,
                              const Execution& execution) {
  RowMatrix scores(values.rows(), values.cols());
  execution.parallel_for_blocks(values.rows(), kRowsPerTask, [&](Index begin, Index end, int) {
    for (Index j = 0; j < values.cols(); ++j) {
      for (Index i = begin; i < end; ++i) scores(i, j) = tables[j].compute_score(values(i, j));
    }
  });
  return scores;
}

}  // namespace indicarta
