#include "core/stats/batch_eigen.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <stdexcept>

#include "core/stats/graded_eigen.h"
#include "core/stats/tolerances.h"

namespace indicarta {
namespace {

/// Added to each Householder pivot, so that a zero row needs no branch. Matrices are scaled to a largest entry of 1,
/// so it is far below rounding error, and its square does not underflow.
constexpr double kPivotEpsilon = 1e-100;
/// A subdiagonal entry below this relative magnitude is treated as zero, which deflates the matrix.
constexpr double kDeflationTolerance = std::numeric_limits<double>::epsilon();
/// The iteration limit of LAPACK's dsteqr.
constexpr Index kMaxSweepsPerEigenvalue = 30;

/// Returns 1 in the lanes where `x` exceeds kPivotEpsilon, and -1 in the others.
EIGEN_ALWAYS_INLINE SimdBatch compute_sign(const SimdBatch& x) { return 2 * make_positive_mask(x - kPivotEpsilon) - 1; }

}  // namespace

BatchEigenSolver::BatchEigenSolver(Index order, bool is_graded)
    : order_(order),
      is_graded_(is_graded),
      matrix_(get_packed_size(order)),
      reflector_scales_(order),
      diagonal_(order),
      subdiagonal_(order),
      ranks_(order),
      eigenvalues_(order),
      workspace_(order) {}

void BatchEigenSolver::solve(std::span<const SimdBatch> matrices) {
  if (is_graded_) {
    compute_graded_eigenpairs(matrices, eigenvalues_, graded_eigenvectors_);
    return;
  }
  SimdBatch scale = SimdBatch::Constant(std::numeric_limits<double>::min());
  for (const SimdBatch& entry : matrices) scale = scale.max(entry.abs());
  const SimdBatch inverse_scale = scale.inverse();
  for (Index i = 0; i < std::ssize(matrix_); ++i) matrix_[i] = matrices[i] * inverse_scale;
  reduce_to_tridiagonal();
  reduce_to_diagonal();
  SimdBatch trace = SimdBatch::Zero();
  for (const SimdBatch& value : diagonal_) trace += value;
  if (!std::isfinite(trace.sum())) throw std::runtime_error("a matrix to decompose is not finite");
  sort_eigenvalues(scale);
}

SimdBatch BatchEigenSolver::compute_zero_threshold() const {
  // The Jacobi method has already set such eigenvalues to 0.
  return eigenvalues_[0] * (is_graded_ ? 0 : get_eigenvalue_floor(order_));
}

void BatchEigenSolver::reduce_to_tridiagonal() {
  SimdBatch* const matrix = matrix_.data();
  SimdBatch* const w = workspace_.data();
  for (Index row = order_ - 1; row >= 2; --row) {
    // The reflector H = I - beta v vᵀ zeroes `row` to the left of the subdiagonal. `v` overwrites that row.
    SimdBatch* const v = matrix + get_packed_index(row, 0);
    const SimdBatch sign = compute_sign(v[row - 1]);
    v[row - 1] += sign * (4 * kPivotEpsilon);
    SimdBatch squared_norm = SimdBatch::Zero();
    for (Index i = 0; i < row; ++i) squared_norm += v[i].square();
    const SimdBatch signed_norm = sign * squared_norm.sqrt();
    const SimdBatch beta = (squared_norm + signed_norm * v[row - 1]).inverse();
    v[row - 1] += signed_norm;
    subdiagonal_[row - 1] = -signed_norm;
    reflector_scales_[row] = beta;

    // The leading block A becomes H A H = A - v wᵀ - w vᵀ, with w = beta (A v - (beta / 2) (vᵀ A v) v).
    for (Index i = 0; i < row; ++i) {
      const SimdBatch* const entries = matrix + get_packed_index(i, 0);
      const SimdBatch vi = v[i];
      SimdBatch sum = entries[i] * vi;
      for (Index j = 0; j < i; ++j) {
        const SimdBatch entry = entries[j];
        sum += entry * v[j];
        w[j] += entry * vi;
      }
      w[i] = sum;
    }
    SimdBatch projection = SimdBatch::Zero();
    for (Index i = 0; i < row; ++i) projection += w[i] * v[i];
    projection *= 0.5 * beta;
    for (Index i = 0; i < row; ++i) {
      SimdBatch* const entries = matrix + get_packed_index(i, 0);
      const SimdBatch vi = v[i];
      w[i] = beta * (w[i] - projection * vi);
      const SimdBatch wi = w[i];
      for (Index j = 0; j <= i; ++j) entries[j] = entries[j] - vi * w[j] - wi * v[j];
    }
  }
  if (order_ > 1) subdiagonal_[0] = matrix[get_packed_index(1, 0)];
  for (Index i = 0; i < order_; ++i) diagonal_[i] = matrix[get_packed_index(i, i)];
}

void BatchEigenSolver::reduce_to_diagonal() {
  sweep_lengths_.clear();
  rotation_count_ = 0;
  // The excess is positive in the lanes where subdiagonal entry `i` has not converged. The tolerance grows with the
  // adjacent diagonal entries, because no shift can reduce an entry that is below their rounding error.
  const auto compute_excess = [&](Index i) -> SimdBatch {
    return subdiagonal_[i].abs() - kDeflationTolerance * (1 + diagonal_[i].abs() + diagonal_[i + 1].abs());
  };
  for (Index last = order_ - 1; last > 0;) {
    if (compute_excess(last - 1).maxCoeff() <= 0) {
      --last;
      continue;
    }
    if (std::ssize(sweep_lengths_) > kMaxSweepsPerEigenvalue * order_) {
      throw std::runtime_error("an eigendecomposition did not converge");
    }
    // Each lane takes the Wilkinson shift of its own last unconverged 2 × 2 block, so that a lane that has converged
    // at `last` continues with its next eigenvalue.
    SimdBatch upper_diagonal = SimdBatch::Zero();
    SimdBatch off_diagonal = SimdBatch::Zero();
    SimdBatch lower_diagonal = SimdBatch::Zero();
    for (Index i = std::max<Index>(0, last - 3); i < last; ++i) {
      const SimdBatch unconverged_mask = make_positive_mask(compute_excess(i));
      subdiagonal_[i] *= unconverged_mask;
      upper_diagonal = (1 - unconverged_mask) * upper_diagonal + unconverged_mask * diagonal_[i];
      off_diagonal = (1 - unconverged_mask) * off_diagonal + subdiagonal_[i];
      lower_diagonal = (1 - unconverged_mask) * lower_diagonal + unconverged_mask * diagonal_[i + 1];
    }
    const SimdBatch half_difference = 0.5 * (upper_diagonal - lower_diagonal);
    apply_qr_sweep(last, lower_diagonal + half_difference -
                             compute_sign(half_difference) * (half_difference.square() + off_diagonal.square()).sqrt());
  }
}

void BatchEigenSolver::apply_qr_sweep(Index last, const SimdBatch& shift) {
  if (std::ssize(rotations_) < rotation_count_ + last) rotations_.resize(rotation_count_ + last);
  Rotation* const rotations = rotations_.data() + rotation_count_;
  rotation_count_ += last;
  sweep_lengths_.push_back(last);
  // As in LAPACK, `d` is the diagonal, `e` is the subdiagonal, and (`c`, `s`) is a Givens rotation.
  SimdBatch* const d = diagonal_.data();
  SimdBatch* const e = subdiagonal_.data();
  SimdBatch cosine = SimdBatch::Ones();
  SimdBatch sine = SimdBatch::Zero();
  SimdBatch pivot = d[0] - shift;
  // The recurrence uses the pivot and the cosine multiplied by a cumulative `scale`, so that no rotation depends on
  // the square root of the previous one. `scale` is reset every kRescaleInterval rotations, before it can underflow.
  constexpr Index kRescaleInterval = 8;
  for (Index begin = 0; begin < last; begin += kRescaleInterval) {
    SimdBatch scaled_pivot = pivot;
    SimdBatch scaled_cosine = cosine;
    SimdBatch scale = SimdBatch::Ones();
    SimdBatch squared_scale = SimdBatch::Ones();
    for (Index i = begin; i < std::min(last, begin + kRescaleInterval); ++i) {
      // Where the matrix has split, the rotation must be the identity even if the pivot is zero too.
      const SimdBatch unconverged_mask = make_positive_mask(e[i].abs() - kDeflationTolerance);
      const SimdBatch subdiagonal = unconverged_mask * e[i];
      const SimdBatch next_diagonal = d[i + 1] - shift;
      const SimdBatch masked_pivot = unconverged_mask * scaled_pivot + (1 - unconverged_mask);
      squared_scale = masked_pivot.square() + subdiagonal.square() * squared_scale;
      scaled_pivot = masked_pivot * next_diagonal - subdiagonal.square() * scaled_cosine;
      scaled_cosine = masked_pivot;

      const SimdBatch inverse_scale = squared_scale.rsqrt();
      rotations[i].cosine = masked_pivot * inverse_scale;
      const SimdBatch c = rotations[i].cosine;
      rotations[i].sine = subdiagonal * scale * inverse_scale;
      const SimdBatch s = rotations[i].sine;
      if (i > 0) e[i - 1] = sine * (c * pivot + s * subdiagonal);
      d[i] = cosine * pivot + s * (c * cosine * subdiagonal + s * next_diagonal) + shift;
      scale = squared_scale * inverse_scale;
      pivot = scaled_pivot * inverse_scale;
      cosine = c;
      sine = s;
    }
  }
  e[last - 1] = sine * pivot;
  d[last] = cosine * pivot + shift;
}

void BatchEigenSolver::sort_eigenvalues(const SimdBatch& scale) {
  // Rounding to a multiple of about 1e-76 removes the residue of kPivotEpsilon, so that each difference between
  // eigenvalues is either zero or within the domain of make_positive_mask().
  constexpr double kRoundingOffset = 1e-60;
  for (SimdBatch& value : diagonal_) value = (value + kRoundingOffset) - kRoundingOffset;
  std::ranges::fill(workspace_, SimdBatch::Zero());
  for (Index i = 0; i < order_; ++i) {
    SimdBatch rank = workspace_[i];
    for (Index j = i + 1; j < order_; ++j) {
      const SimdBatch is_larger = make_positive_mask(diagonal_[j] - diagonal_[i]);
      rank += is_larger;
      workspace_[j] += 1 - is_larger;
    }
    ranks_[i] = rank.cast<int>();
    const SimdBatch value = diagonal_[i] * scale;
    for (int lane = 0; lane < kBatchWidth; ++lane) eigenvalues_[ranks_[i][lane]][lane] = value[lane];
  }
}

void BatchEigenSolver::apply_reflector(Index row, SimdBatch* x) const {
  const SimdBatch* const v = matrix_.data() + get_packed_index(row, 0);
  SimdBatch projection = SimdBatch::Zero();
  for (Index i = 0; i < row; ++i) projection += v[i] * x[i];
  projection *= reflector_scales_[row];
  for (Index i = 0; i < row; ++i) x[i] -= projection * v[i];
}

BatchVector& BatchEigenSolver::compute_eigenvectors(Index vector_count) {
  if (is_graded_) {
    eigenvectors_.assign_range(std::span(graded_eigenvectors_).first(vector_count * order_));
    return eigenvectors_;
  }
  // The recorded rotations and reflectors are applied in reverse order to the unit vectors of the eigenbasis.
  eigenvectors_.assign(vector_count * order_, SimdBatch::Zero());
  for (Index i = 0; i < order_; ++i) {
    for (int lane = 0; lane < kBatchWidth; ++lane) {
      if (ranks_[i][lane] < vector_count) eigenvectors_[ranks_[i][lane] * order_ + i][lane] = 1;
    }
  }
  const Rotation* rotations = rotations_.data() + rotation_count_;
  for (const Index last : std::views::reverse(sweep_lengths_)) {
    rotations -= last;
    for (Index j = 0; j < vector_count; ++j) {
      SimdBatch* const x = eigenvectors_.data() + j * order_;
      SimdBatch carry = x[last];
      for (Index i = last - 1; i >= 0; --i) {
        const SimdBatch entry = x[i];
        x[i + 1] = rotations[i].sine * entry + rotations[i].cosine * carry;
        carry = rotations[i].cosine * entry - rotations[i].sine * carry;
      }
      x[0] = carry;
    }
  }
  for (Index row = 2; row < order_; ++row) {
    for (Index j = 0; j < vector_count; ++j) apply_reflector(row, eigenvectors_.data() + j * order_);
  }
  return eigenvectors_;
}

void BatchEigenSolver::transform_to_eigenbasis(std::span<SimdBatch> x) {
  std::ranges::copy(x, workspace_.begin());
  SimdBatch* const y = workspace_.data();
  if (is_graded_) {
    for (Index j = 0; j < order_; ++j) {
      x[j].setZero();
      for (Index i = 0; i < order_; ++i) x[j] += graded_eigenvectors_[j * order_ + i] * y[i];
    }
    return;
  }
  for (Index row = order_ - 1; row >= 2; --row) apply_reflector(row, y);
  const Rotation* rotations = rotations_.data();
  for (const Index last : sweep_lengths_) {
    SimdBatch carry = y[0];
    for (Index i = 0; i < last; ++i) {
      const SimdBatch entry = y[i + 1];
      y[i] = rotations[i].cosine * carry + rotations[i].sine * entry;
      carry = rotations[i].cosine * entry - rotations[i].sine * carry;
    }
    y[last] = carry;
    rotations += last;
  }
  for (Index i = 0; i < order_; ++i) {
    for (int lane = 0; lane < kBatchWidth; ++lane) x[ranks_[i][lane]][lane] = y[i][lane];
  }
}

}  // namespace indicarta
