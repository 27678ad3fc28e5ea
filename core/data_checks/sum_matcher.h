#pragma once

#include <span>
#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// The false-alarm probability of each test of one table: for subtotals, over all rows and sequences; for a total among
/// subtotals; and for a row of means.
inline constexpr double kSignificance = 1e-3;
/// With fewer other rows, one row is too often their sum or mean by chance.
inline constexpr Index kMinOtherRowCount = 5;
/// The number of variables that are compared. Each match multiplies the evidence, so more are not needed.
inline constexpr Index kMaxMatchedVariables = 8;

/// Returns the greatest common divisor of `values`, to which they were probably rounded, or 0 if they have more than
/// six decimals. Missing values are ignored.
[[nodiscard]] double estimate_rounding_unit(const Eigen::Ref<const Vector, 0, Eigen::InnerStride<>>& values);

/// Returns the probability that a normal vector with the covariance `samples`ᵀ `samples` is in a box with the sides
/// `widths` around its mean, or an approximate upper bound. A column that depends on earlier ones contributes nothing.
/// The first `skipped_count` columns are conditioned on, and contribute nothing either.
[[nodiscard]] double estimate_box_probability(Matrix samples, std::span<const double> widths, Index skipped_count);

/// A row that equals the sum of consecutive other rows.
struct SumMatch {
  int row = 0;
  Index member_count = 0;
  /// The variable in which the match was found.
  Index variable = 0;
  /// The estimated probability of so close a match by chance.
  double probability = 1;
};

/// Compares rows with sums of other rows. The `values` must be non-negative or missing, and outlive the matcher.
class SumMatcher {
 public:
  /// `rows` is the sequence to search, and `units` has the rounding unit of each variable.
  SumMatcher(const RowMatrix& values, std::span<const double> units, std::vector<int> rows);

  /// Returns the rows that equal the sum of `min_member_count` or more rows directly after them, with a probability of
  /// at most `max_probability`. Takes O(n log n) time.
  [[nodiscard]] std::vector<SumMatch> find_subtotals(Index min_member_count, double max_probability) const;
  /// Compares `multiple` times the first row with the sum of all other rows.
  [[nodiscard]] SumMatch match_total(Index lead, int multiple) const;

 private:
  /// The comparison of the row at the index `index` with the rows after it, up to the index `end`.
  struct Query {
    Index index = 0;
    Index end = 0;
    Index lead = 0;
    int multiple = 1;
    bool is_grand_total = false;
  };
  /// Returns the width of the interval around the sum in which the row's value lies, or 0 if they do not match.
  [[nodiscard]] double compute_match_width(const Query& query, Index variable) const;
  /// Returns the probability of the match. The result is any value above `max_probability` if it exceeds that.
  [[nodiscard]] double estimate_probability(const Query& query, double max_probability) const;

  const RowMatrix& values_;
  std::span<const double> units_;
  std::vector<int> rows_;
  /// Element (i, j) is the sum of the variable j over the first i of `rows_`, or the number of its missing values.
  Matrix prefix_sums_;
  Eigen::MatrixXi missing_counts_;
};

}  // namespace indicarta
