#include "core/sapca/stationarity/score_transforms.h"

#include <algorithm>
#include <cmath>

#include "core/stats/cross_products.h"
#include "core/stats/distributions.h"
#include "core/stats/symmetric_eigen.h"
#include "core/stats/value_sorter.h"

namespace indicarta::sapca {
namespace {

/// It is added to each eigenvalue, so that the nearly constant directions of collinear variables, which hold mostly
/// rounding error, are not amplified. It is a tenth of the mean eigenvalue. With fewer than m² units it grows in
/// proportion to m² / n, because whitening by a noisy estimate shrinks the differences between a few areas until the
/// lag weights cannot find them.
constexpr double kEigenvalueRidge = 0.1;
/// The inputs are z-scores or their residuals, so a column with a smaller variance is rounding error.
constexpr double kMinVariance = 1e-20;

}  // namespace

RowMatrix compute_standardized_normal_scores(const RowMatrix& values, const Execution& execution) {
  const Index unit_count = values.rows();
  Vector quantiles(unit_count);
  execution.parallel_for_blocks(unit_count, kRowsPerTask, [&](Index begin, Index end, int) {
    for (Index rank = begin; rank < end; ++rank) {
      quantiles(rank) = compute_normal_quantile(static_cast<double>(rank + 1) / static_cast<double>(unit_count + 1));
    }
  });
  // This matrix is column-major, since each task reads and writes one column.
  Matrix scores = values;
  std::vector<ValueSorter> sorters(execution.get_thread_count());
  execution.parallel_for(scores.cols(), [&](Index column, int worker) {
    ValueSorter& sorter = sorters[worker];
    sorter.sort_values(scores.col(column));
    const std::vector<double>& sorted = sorter.get_sorted_values();
    Index tie_end = 0;
    while (tie_end < unit_count) {
      const Index tie_begin = tie_end;
      while (tie_end < unit_count && sorted[tie_end] == sorted[tie_begin]) ++tie_end;
      const double score = quantiles.segment(tie_begin, tie_end - tie_begin).mean();
      for (Index rank = tie_begin; rank < tie_end; ++rank) scores(sorter.get_order()[rank], column) = score;
    }
    // The quantiles are symmetric, so the mean is already 0.
    scores.col(column) *= std::sqrt(static_cast<double>(unit_count - 1) / scores.col(column).squaredNorm());
  });
  return scores;
}

WhitenedScores whiten_columns(RowMatrix values, const Execution& execution) {
  const auto row_count = static_cast<double>(values.rows());
  RowVector means = RowVector::Zero(values.cols());
  for (const auto& row : values.rowwise()) means += row;
  means /= row_count;
  const auto load_rows = [&](Index first_row, Eigen::Ref<RowMatrix> block) {
    block = values.middleRows(first_row, block.rows()).rowwise() - means;
  };
  const Matrix covariance = compute_cross_products(values.rows(), values.cols(), load_rows, execution) / row_count;
  const Eigen::ArrayXd variances = covariance.diagonal();
  const Vector inverse_scales = (variances > kMinVariance).select(variances.sqrt().inverse(), 0);
  EigenPairs pairs = compute_eigenpairs(inverse_scales.asDiagonal() * covariance * inverse_scales.asDiagonal());
  pairs.values.array() += kEigenvalueRidge * std::max(1.0, static_cast<double>(covariance.size()) / row_count);
  const Vector score_factors = pairs.values.cwiseSqrt().cwiseInverse();
  const Matrix whitening = inverse_scales.asDiagonal() * pairs.vectors * score_factors.asDiagonal();
  execution.parallel_for_blocks(values.rows(), kRowsPerTask, [&](Index begin, Index end, int) {
    const RowMatrix centered = values.middleRows(begin, end - begin).rowwise() - means;
    values.middleRows(begin, end - begin).noalias() = centered * whitening;
  });
  return {.scores = std::move(values), .regularized_eigenvalues = std::move(pairs.values)};
}

}  // namespace indicarta::sapca
