#include "core/stats/graded_eigen.h"

#include <algorithm>
#include <limits>

#include "core/base/partition.h"
#include "core/stats/tolerances.h"

namespace indicarta {
namespace {

/// Up to this ratio of variances, the QR algorithm keeps about eight digits of the smallest eigenvalue.
constexpr double kMaxUngradedRatio = 1e8;
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
/// The convergence is quadratic, and takes about ten sweeps. This is the limit of LAPACK's dgesvj.
constexpr int kMaxSweepCount = 30;

/// The cyclic Jacobi method, on one matrix in each of `kWidth` lanes.
template <int kWidth>
class JacobiSolver {
 public:
  using Lanes = Eigen::Array<double, kWidth, 1>;

  /// `matrices` holds the packed lower triangles.
  JacobiSolver(std::vector<Lanes> matrices, Index order)
      : order_(order), matrix_(std::move(matrices)), vectors_(order * order, Lanes::Zero()) {
    for (Index i = 0; i < order_; ++i) {
      scales_.emplace_back(get_entry(i, i).abs().sqrt());
      vectors_[i * order_ + i].setOnes();
    }
    for (int sweep = 0; sweep < kMaxSweepCount; ++sweep) {
      if (!run_sweep()) break;
    }
    zero_negligible_eigenvalues();
  }

  /// Stores the eigenpairs of each lane in descending order. The layout is that of compute_graded_eigenpairs().
  void store_eigenpairs(std::span<Lanes> eigenvalues, std::span<Lanes> eigenvectors) {
    std::vector<int> columns = make_index_range(order_);
    for (int lane = 0; lane < kWidth; ++lane) {
      std::ranges::sort(columns, {}, [&](int j) { return std::pair(-get_entry(j, j)[lane], j); });
      for (Index j = 0; j < order_; ++j) {
        eigenvalues[j][lane] = get_entry(columns[j], columns[j])[lane];
        for (Index i = 0; i < order_; ++i) eigenvectors[j * order_ + i][lane] = vectors_[columns[j] * order_ + i][lane];
      }
    }
  }

 private:
  Lanes& get_entry(Index i, Index j) { return matrix_[get_packed_index(std::max(i, j), std::min(i, j))]; }

  /// Returns whether any entry needed a rotation.
  bool run_sweep() {
    bool has_rotated = false;
    for (Index q = 1; q < order_; ++q) {
      for (Index p = 0; p < q; ++p) {
        // The second term ends the iteration where a singular matrix leaves a zero on the diagonal.
        const Lanes scale =
            get_entry(p, p).abs().sqrt() * get_entry(q, q).abs().sqrt() + kEpsilon * scales_[p] * scales_[q];
        if ((get_entry(q, p).abs() - kEpsilon * scale).maxCoeff() <= 0) continue;
        apply_rotation(p, q);
        has_rotated = true;
      }
    }
    return has_rotated;
  }

  /// Zeroes the entry (`q`, `p`) with the smaller of the two rotations that do so.
  void apply_rotation(Index p, Index q) {
    const Lanes entry = get_entry(q, p);
    const Lanes half_difference = 0.5 * (get_entry(q, q) - get_entry(p, p));
    // Scaling the larger of the two to 1 prevents overflow and underflow in the squares.
    const Lanes divisor = half_difference.abs().max(entry.abs()).max(std::numeric_limits<double>::min());
    const Lanes x = half_difference / divisor;
    const Lanes y = entry / divisor;
    const Lanes tangent = (x < 0).select(-y, y) / (x.abs() + (x.square() + y.square()).sqrt()).max(1.0);
    const Lanes cosine = (1 + tangent.square()).sqrt().inverse();
    const Lanes sine = tangent * cosine;
    const auto rotate_pair = [&](Lanes& first, Lanes& second) {
      const Lanes rotated_first = cosine * first - sine * second;
      second = sine * first + cosine * second;
      first = rotated_first;
    };
    get_entry(p, p) -= tangent * entry;
    get_entry(q, q) += tangent * entry;
    get_entry(q, p).setZero();
    for (Index i = 0; i < order_; ++i) {
      if (i != p && i != q) rotate_pair(get_entry(i, p), get_entry(i, q));
      rotate_pair(vectors_[p * order_ + i], vectors_[q * order_ + i]);
    }
  }

  void zero_negligible_eigenvalues() {
    for (Index j = 0; j < order_; ++j) {
      Lanes scale = Lanes::Zero();
      for (Index i = 0; i < order_; ++i) scale += vectors_[j * order_ + i].abs() * scales_[i];
      Lanes& eigenvalue = get_entry(j, j);
      eigenvalue = (eigenvalue.abs() > get_eigenvalue_floor(order_) * scale.square()).select(eigenvalue, 0);
    }
  }

  Index order_;
  std::vector<Lanes> matrix_;
  std::vector<Lanes> vectors_;
  /// The square roots of the magnitudes of the original diagonal.
  std::vector<Lanes> scales_;
};

}  // namespace

bool are_variances_graded(const Vector& variances) {
  const double limit = variances.maxCoeff() / kMaxUngradedRatio;
  return (variances.array() > 0 && variances.array() < limit).any();
}

double compute_residual_scale(const Vector& variances, Index component_count) {
  if (!are_variances_graded(variances)) return variances.sum();
  Vector ascending = variances;
  std::sort(ascending.begin(), ascending.end());
  return ascending.head(std::max<Index>(1, ascending.size() - component_count)).sum();
}

EigenPairs compute_graded_eigenpairs(const Matrix& matrix) {
  using Lanes = JacobiSolver<1>::Lanes;
  const Index order = matrix.rows();
  std::vector<Lanes> packed_matrix;
  for (Index i = 0; i < order; ++i) {
    for (Index j = 0; j <= i; ++j) packed_matrix.emplace_back(matrix(i, j));
  }
  std::vector<Lanes> values(order);
  std::vector<Lanes> vectors(order * order);
  JacobiSolver<1>(std::move(packed_matrix), order).store_eigenpairs(values, vectors);
  EigenPairs pairs;
  pairs.values = Vector::NullaryExpr(order, [&](Index j) { return values[j][0]; });
  pairs.vectors = Matrix::NullaryExpr(order, order, [&](Index i, Index j) { return vectors[j * order + i][0]; });
  return pairs;
}

void compute_graded_eigenpairs(std::span<const SimdBatch> matrices, BatchVector& eigenvalues,
                               BatchVector& eigenvectors) {
  const Index order = std::ssize(eigenvalues);
  eigenvectors.resize(order * order);
  JacobiSolver<kBatchWidth>({matrices.begin(), matrices.end()}, order).store_eigenpairs(eigenvalues, eigenvectors);
}

}  // namespace indicarta
