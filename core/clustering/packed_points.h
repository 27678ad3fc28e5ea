#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/stats/simd_batch.h"

/// Euclidean distance kernels. A batch is kBatchWidth consecutive points, one in each SIMD lane.
namespace indicarta::clustering {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Returns the number of batches that `point_count` points occupy. The last batch may be partly filled.
[[nodiscard]] constexpr Index count_batches(Index point_count) { return (point_count + kBatchWidth - 1) / kBatchWidth; }

/// Returns `point_count` rounded up to a multiple of kBatchWidth.
[[nodiscard]] constexpr Index get_padded_size(Index point_count) { return count_batches(point_count) * kBatchWidth; }

/// Returns a view of one batch of `array`, which must be padded to a multiple of kBatchWidth.
template <typename Array>
[[nodiscard]] auto get_batch(Array& array, Index batch) {
  return array.template segment<kBatchWidth>(batch * kBatchWidth);
}

/// Returns the correctly rounded square roots. Eigen's sqrt() is not correctly rounded on every CPU.
[[nodiscard]] inline SimdBatch compute_square_roots(SimdBatch values) {
  for (Index lane = 0; lane < kBatchWidth; ++lane) values(lane) = std::sqrt(values(lane));
  return values;
}

/// Returns the squared distance between two rows of `points`. It processes four coordinates at a time, which avoids
/// the setup cost of Eigen's dynamic-size loop on short rows. Inlining is forced, because a call slows contiguous
/// median and centroid linkage by about a tenth.
[[nodiscard]] EIGEN_ALWAYS_INLINE double compute_squared_distance(const RowMatrix& points, Index first_row,
                                                                  Index second_row) {
  const double* first = points.row(first_row).data();
  const double* second = points.row(second_row).data();
  Eigen::Array4d partial_sums = Eigen::Array4d::Zero();
  Index j = 0;
  for (; j + 4 <= points.cols(); j += 4) {
    partial_sums += (Eigen::Array4d::Map(first + j) - Eigen::Array4d::Map(second + j)).square();
  }
  double sum = partial_sums.sum();
  for (const Index end = std::min(j + 3, points.cols()); j < end; ++j) {
    sum += (first[j] - second[j]) * (first[j] - second[j]);
  }
  return sum;
}

/// Points in an array-of-structures-of-arrays (AoSoA) layout: each batch stores its points dimension by dimension, so
/// the distances to a whole batch take a few SIMD instructions. Unused lanes are at infinity by default.
template <typename Scalar>
class BasicPackedPoints {
 public:
  using Batch = Eigen::Array<Scalar, kBatchWidth, 1>;
  using Row = Eigen::RowVectorX<Scalar>;

  BasicPackedPoints() = default;
  /// Creates `point_count` points. Every coordinate, including those of unused lanes, is `fill_value`.
  BasicPackedPoints(Index point_count, Index dimension_count, Scalar fill_value = kInfinity)
      : size_(point_count),
        dimension_count_(dimension_count),
        values_(count_batches(point_count) * dimension_count, Batch::Constant(fill_value)) {}
  /// Copies the given `rows` of `points`, in that order.
  BasicPackedPoints(const RowMatrix& points, std::span<const int> rows) : dimension_count_(points.cols()) {
    values_.reserve(count_batches(std::ssize(rows)) * dimension_count_);
    for (const int row : rows) push_back(points.row(row).data());
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index get_dimension_count() const { return dimension_count_; }
  [[nodiscard]] Index get_batch_count() const { return count_batches(size_); }
  /// Returns the number of lanes of `batch` whose point index is below size().
  [[nodiscard]] Index count_used_lanes(Index batch) const {
    return std::min<Index>(kBatchWidth, size_ - batch * kBatchWidth);
  }
  [[nodiscard]] const Batch& get_coordinates(Index batch, Index dimension) const {
    return values_[batch * dimension_count_ + dimension];
  }

  /// Returns a strided view of point `i` as a row vector.
  [[nodiscard]] auto operator[](Index i) const {
    const Scalar* first_coordinate = values_[i / kBatchWidth * dimension_count_].data() + i % kBatchWidth;
    return Eigen::Map<const Row, 0, Eigen::InnerStride<kBatchWidth>>(first_coordinate, dimension_count_);
  }
  [[nodiscard]] auto operator[](Index i) {
    Scalar* first_coordinate = values_[i / kBatchWidth * dimension_count_].data() + i % kBatchWidth;
    return Eigen::Map<Row, 0, Eigen::InnerStride<kBatchWidth>>(first_coordinate, dimension_count_);
  }

  void push_back(const Scalar* point) {
    if (size_ % kBatchWidth == 0) values_.resize(values_.size() + dimension_count_, Batch::Constant(kInfinity));
    (*this)[size_] = Row::Map(point, dimension_count_);
    ++size_;
  }
  /// Moves point `i` to infinity, so that no nearest-neighbor search finds it. All indices stay valid.
  void mark_removed(Index i) { (*this)[i](0) = kInfinity; }

  /// Returns the squared distances from `points[i]` to the points of `batches[i]`, for each i. With many dimensions,
  /// several such pairs in one call take little longer than one.
  template <std::size_t kCount>
  [[nodiscard]] EIGEN_ALWAYS_INLINE std::array<Batch, kCount> compute_squared_distances(
      const std::array<Index, kCount>& batches, const std::array<const Scalar*, kCount>& points) const {
    // Even and odd dimensions have separate accumulators, which halves the dependency chain of the additions.
    std::array<Batch, kCount> even_sums;
    std::array<Batch, kCount> odd_sums;
    for (std::size_t i = 0; i < kCount; ++i) {
      even_sums[i] = Batch::Zero();
      odd_sums[i] = Batch::Zero();
    }
    Index j = 0;
    for (; j + 1 < dimension_count_; j += 2) {
      for (std::size_t i = 0; i < kCount; ++i) {
        even_sums[i] += (get_coordinates(batches[i], j) - points[i][j]).square();
        odd_sums[i] += (get_coordinates(batches[i], j + 1) - points[i][j + 1]).square();
      }
    }
    for (std::size_t i = 0; i < kCount; ++i) {
      if (j < dimension_count_) even_sums[i] += (get_coordinates(batches[i], j) - points[i][j]).square();
      even_sums[i] += odd_sums[i];
    }
    return even_sums;
  }
  [[nodiscard]] Batch compute_squared_distances(Index batch, const Scalar* point) const {
    return compute_squared_distances<1>({batch}, {point})[0];
  }
  /// Writes the distances from `point` to the first `point_count` points into `distances`. It writes whole batches, so
  /// `distances` needs at least get_padded_size(point_count) elements.
  void compute_distances(const Scalar* point, Index point_count, Eigen::ArrayXd& distances) const {
    for (Index batch = 0; batch < count_batches(point_count); ++batch) {
      get_batch(distances, batch) = compute_square_roots(compute_squared_distances(batch, point));
    }
  }

 private:
  Index size_ = 0;
  Index dimension_count_ = 0;
  std::vector<Batch> values_;
};

using PackedPoints = BasicPackedPoints<double>;

}  // namespace indicarta::clustering
