#include "core/gwpca/moments.h"

#include <algorithm>
#include <array>
#include <utility>

namespace indicarta::gwpca {
namespace {

/// The number of SimdBatch accumulators that fit in the registers beside one batch of weights.
constexpr Index kMaxAccumulatorCount = [] {
  if (EIGEN_MAX_ALIGN_BYTES >= 64) return 12;  // AVX-512
  if (EIGEN_MAX_ALIGN_BYTES >= 32) return 3;   // AVX
  return 2;
}();

/// A window whose weights sum to at most this is treated as empty.
constexpr double kMinWeightSum = 1e-100;
/// A variance is the difference of two terms as large as the second moment about the center. Below this fraction of
/// that moment, a few thousand units in the last place, it cannot be distinguished from accumulated rounding error.
constexpr double kRelativeVarianceFloor = 1e-12;

struct WeightedRows {
  const double* const* row_pointers;
  const SimdBatch* weights;
  Index row_count;
};

/// Adds weight × row[`first_column` + k] to `sums[k]` for each row and each k. If `is_scaled`, each weight is first
/// multiplied by row[`factor_column`].
///
/// This loop takes nearly all the time of a wide window. Unlike a general matrix product, it copies nothing and never
/// stores the products of the variables.
template <bool is_scaled, std::size_t... k>
void add_column_block(const WeightedRows& rows, Index factor_column, Index first_column, SimdBatch* sums,
                      std::index_sequence<k...>) {
  std::array<SimdBatch, sizeof...(k)> accumulators = {sums[k]...};
  for (Index i = 0; i < rows.row_count; ++i) {
    const double* const row = rows.row_pointers[i];
    SimdBatch weight = rows.weights[i];
    if constexpr (is_scaled) weight *= row[factor_column];
    ((accumulators[k] += weight * row[first_column + k]), ...);
  }
  ((sums[k] = accumulators[k]), ...);
}

/// Applies add_column_block() to the columns [`column`, `end_column`), in the widest blocks that fit.
template <bool is_scaled, Index block_width = kMaxAccumulatorCount>
void add_columns(const WeightedRows& rows, Index factor_column, Index column, Index end_column, SimdBatch* sums) {
  for (; column + block_width <= end_column; column += block_width) {
    add_column_block<is_scaled>(rows, factor_column, column, sums + column, std::make_index_sequence<block_width>());
  }
  if constexpr (block_width > 1) {
    if (column < end_column) add_columns<is_scaled, block_width - 1>(rows, factor_column, column, end_column, sums);
  }
}

}  // namespace

MomentSums::MomentSums(Index variable_count)
    : center(RowVector::Zero(variable_count)),
      sums(get_moment_count(variable_count), SimdBatch::Zero()),
      centered_rows_(RowMatrix::Ones(kMaxChunkSize, variable_count + 1)) {}

void MomentSums::clear() { std::ranges::fill(sums, SimdBatch::Zero()); }

void MomentSums::center_on_rows(const RowMatrix& z, std::span<const int> rows) {
  const auto first = z.row(rows.front());
  const auto middle = z.row(rows[rows.size() / 2]);
  const auto last = z.row(rows.back());
  center = first.cwiseMin(last).cwiseMax(first.cwiseMax(last).cwiseMin(middle));
}

void MomentSums::add_units(const RowMatrix& z, std::span<const int> rows, const SimdBatch* weights) {
  std::array<const double*, kMaxChunkSize> row_pointers;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    double* const centered_row = &centered_rows_(i, 0);
    const double* const values = &z(rows[i], 0);
    for (Index j = 0; j < z.cols(); ++j) centered_row[j + 1] = values[j] - center[j];
    row_pointers[i] = centered_row;
  }
  const WeightedRows chunk{.row_pointers = row_pointers.data(), .weights = weights, .row_count = std::ssize(rows)};
  const Index m = z.cols();
  add_columns<false>(chunk, 0, 0, m + 1, sums.data());
  // Variable j is column j + 1 of a row. add_columns() indexes its sums by column, hence the offset of -1.
  for (Index j = 0; j < m; ++j) add_columns<true>(chunk, j + 1, 1, j + 2, &sums[get_product_index(m, j, 0) - 1]);
}

void MomentSums::add_sums(const RowMatrix& partial_sums, std::span<const int> rows, const SimdBatch* weights) {
  std::array<const double*, kMaxChunkSize> row_pointers;
  std::ranges::transform(rows, row_pointers.begin(), [&](int row) { return &partial_sums(row, 0); });
  const WeightedRows chunk{.row_pointers = row_pointers.data(), .weights = weights, .row_count = std::ssize(rows)};
  add_columns<false>(chunk, 0, 0, partial_sums.cols(), sums.data());
}

LocalMoments::LocalMoments(Index variable_count)
    : mean(variable_count), covariance(get_packed_size(variable_count)), variance_floor(variable_count) {}

void LocalMoments::assign_from_sums(const MomentSums& moment_sums) {
  weight_sum = moment_sums.sums[0].max(0.0);
  const SimdBatch inverse_weight = make_positive_mask(weight_sum - kMinWeightSum) / weight_sum.max(kMinWeightSum);
  for (Index i = 0; i < std::ssize(mean); ++i) {
    const SimdBatch* const product_row = &moment_sums.sums[get_product_index(std::ssize(mean), i, 0)];
    SimdBatch* const covariance_row = &covariance[get_packed_index(i, 0)];
    mean[i] = moment_sums.sums[get_sum_index(i)] * inverse_weight;
    const SimdBatch centered_mean = mean[i];
    for (Index j = 0; j <= i; ++j) covariance_row[j] = product_row[j] * inverse_weight - centered_mean * mean[j];
    variance_floor[i] = (product_row[i] * inverse_weight).abs() * kRelativeVarianceFloor;
  }
  for (Index i = 0; i < std::ssize(mean); ++i) mean[i] += moment_sums.center[i];
}

void LocalMoments::add_unit(const BatchVector& values) {
  const SimdBatch new_share = (weight_sum + 1).inverse();
  const SimdBatch old_share = weight_sum * new_share;
  for (Index i = 0; i < std::ssize(mean); ++i) {
    SimdBatch* const covariance_row = &covariance[get_packed_index(i, 0)];
    const SimdBatch mean_shift = new_share * (values[i] - mean[i]);
    for (Index j = 0; j <= i; ++j) {
      covariance_row[j] = old_share * (covariance_row[j] + mean_shift * (values[j] - mean[j]));
    }
    variance_floor[i] *= old_share;
  }
  for (Index i = 0; i < std::ssize(mean); ++i) mean[i] += new_share * (values[i] - mean[i]);
  weight_sum += 1;
}

}  // namespace indicarta::gwpca
