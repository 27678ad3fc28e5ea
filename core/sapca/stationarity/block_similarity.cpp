#include "core/sapca/stationarity/block_similarity.h"

#include <algorithm>
#include <cmath>

#include "core/sapca/stationarity/score_transforms.h"
#include "core/stats/cross_products.h"

namespace indicarta::sapca {
namespace {

/// The second moments of the blocks are computed for this many components at a time, so their memory is linear in the
/// number of variables.
constexpr Index kPanelWidth = 64;
/// A whitened residual has a length of about √m. One that is shorter than this is rounding error, and has no direction.
constexpr double kMinResidualNorm = 1e-8;
/// The similarities are of order 1, so a sum with a smaller standard deviation is rounding error.
constexpr double kMinStandardDeviation = 1e-12;
/// The chi-square approximation needs a positive skewness. With this one it is practically normal.
constexpr double kMinSkewness = 1e-3;

/// Returns the factors f(a, b) for which the similarity is the inner product of the matrices f(a, b) u(a) u(b), for the
/// components b in [`begin`, `end`) and a below `end`. A pair with a below `begin` also stands for its transpose.
Matrix compute_panel_factors(const Vector& eigenvalues, Index begin, Index end) {
  Matrix factors(end, end - begin);
  for (Index b = begin; b < end; ++b) factors.col(b - begin) = eigenvalues.head(end).array() + eigenvalues(b);
  factors.bottomRows(end - begin) /= 2;
  return factors.cwiseSqrt();
}

}  // namespace

Matrix compute_block_similarities(RowMatrix residuals, const SpatialBlocks& blocks, const Execution& execution) {
  WhitenedScores whitened = whiten_columns(std::move(residuals), execution);
  RowMatrix& directions = whitened.scores;
  for (auto direction : directions.rowwise()) {
    const double norm = direction.norm();
    direction *= norm > kMinResidualNorm ? 1 / norm : 0;
  }
  const Index block_count = blocks.get_block_count();
  Matrix similarities = Matrix::Zero(block_count, block_count);
  for (Index begin = 0; begin < directions.cols(); begin += kPanelWidth) {
    const Index end = std::min(begin + kPanelWidth, directions.cols());
    const Matrix factors = compute_panel_factors(whitened.regularized_eigenvalues, begin, end);
    Matrix moments(factors.size(), block_count);
    execution.parallel_for(block_count, [&](Index block, int) {
      const RowMatrix members = directions(blocks.get_units(block), Eigen::seqN(0, end));
      const Matrix products = members.transpose() * members.rightCols(end - begin);
      moments.col(block) = products.cwiseProduct(factors).reshaped() / static_cast<double>(members.rows());
    });
    const auto load_rows = [&](Index first_row, Eigen::Ref<RowMatrix> rows) {
      rows = moments.middleRows(first_row, rows.rows());
    };
    similarities += compute_cross_products(moments.rows(), block_count, load_rows, execution);
  }
  return similarities;
}

double compute_similarity_z(const Matrix& weights, Matrix similarities) {
  // This centering omits the diagonal, which is much larger than the other elements.
  const auto block_count = static_cast<double>(similarities.rows());
  similarities.diagonal().setZero();
  const Vector sums = similarities.colwise().sum().transpose();
  const Vector offsets = (sums.array() - sums.sum() / (2 * (block_count - 1))) / (block_count - 2);
  similarities.colwise() -= offsets;
  similarities.rowwise() -= offsets.transpose();

  const Matrix terms = weights.cwiseProduct(similarities);
  const double standard_deviation = std::sqrt(2 * terms.squaredNorm());
  if (standard_deviation < kMinStandardDeviation) return 0;
  const double third_moment = 8 * terms.cwiseProduct(terms * terms).sum();
  const double skewness = std::max(third_moment / std::pow(standard_deviation, 3), kMinSkewness);
  // This is the Wilson-Hilferty transformation of a chi-square variable with 8 / skewness² degrees of freedom.
  return 6 / skewness * (std::cbrt(1 + skewness / 2 * terms.sum() / standard_deviation) - 1) + skewness / 6;
}

}  // namespace indicarta::sapca
