#include "core/stats/scaling.h"

#include <cmath>

namespace indicarta {
namespace {

/// Returns each column's sum of `compute_term(value, column)` over its non-missing values. It reads `values` in
/// storage order.
template <typename Function>
RowVector sum_columns(const RowMatrix& values, Function compute_term) {
  RowVector sums = RowVector::Zero(values.cols());
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < values.cols(); ++j) sums(j) += std::isnan(values(i, j)) ? 0 : compute_term(values(i, j), j);
  }
  return sums;
}

/// Returns the two-pass mean of each column, which has `counts` non-missing values. The second pass adds the mean
/// residual, which recovers the precision that the first loses if the values have a large offset.
RowVector compute_column_means(const RowMatrix& values, const RowVector& counts) {
  RowVector means = RowVector::Zero(values.cols());
  for (int pass = 0; pass < 2; ++pass) {
    means += sum_columns(values, [&](double value, Index j) { return value - means(j); }).cwiseQuotient(counts);
  }
  return means;
}

}  // namespace

RowMatrix Scaling::scale_values(const RowMatrix& values) const {
  return (values.rowwise() - center).array().rowwise() / scale.array();
}

Scaling fit_scaling(const RowMatrix& values, bool standardize, const std::vector<bool>& inverted) {
  const RowVector counts = sum_columns(values, [](double, Index) { return 1.0; });
  const RowVector center = compute_column_means(values, counts);
  RowVector scale = RowVector::Ones(values.cols());
  if (standardize) {
    const RowVector sums_of_squares =
        sum_columns(values, [&](double value, Index j) { return (value - center(j)) * (value - center(j)); });
    scale = (sums_of_squares.array() / (counts.array() - 1)).sqrt();
  }
  for (Index j = 0; j < std::ssize(inverted); ++j) {
    if (inverted[j]) scale(j) *= -1;
  }
  return {.center = center, .scale = scale};
}

}  // namespace indicarta
