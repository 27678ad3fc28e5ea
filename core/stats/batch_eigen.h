#pragma once

#include <span>
#include <vector>

#include "core/stats/simd_batch.h"

namespace indicarta {

/// Computes the eigendecompositions of kBatchWidth small symmetric matrices at once, one in each SIMD lane, by
/// Householder reduction and explicitly shifted QR iteration. It is much faster than compute_eigenpairs() on each.
///
/// The transformations are recorded, so eigenvectors are computed only on request. The error is a few epsilons of a
/// lane's largest entry. The same batch gives bit-identical results, but a lane's last bits can depend on the other
/// lanes. Use one solver for each thread: it reuses its buffers, and stops allocating once they are large enough.
class BatchEigenSolver {
 public:
  /// `order` is the number of rows of each matrix. If `is_graded`, the solver uses the Jacobi method of graded_eigen.h.
  explicit BatchEigenSolver(Index order, bool is_graded = false);

  /// `matrices` holds the packed lower triangles (see get_packed_index()), which must be finite. Unused lanes may be
  /// zero.
  void solve(std::span<const SimdBatch> matrices);

  /// Returns the eigenvalues in descending order. Rounding error can make a zero eigenvalue slightly negative.
  [[nodiscard]] const BatchVector& get_eigenvalues() const { return eigenvalues_; }
  /// Returns the limit up to which an eigenvalue is rounding error.
  [[nodiscard]] SimdBatch compute_zero_threshold() const;
  /// Returns the first `vector_count` eigenvectors, with arbitrary signs. Entry i of vector j has the index
  /// j * order + i. The result is valid until the next call.
  [[nodiscard]] BatchVector& compute_eigenvectors(Index vector_count);
  /// Replaces `x` with its dot products with all the eigenvectors, at the cost of computing one eigenvector.
  void transform_to_eigenbasis(std::span<SimdBatch> x);

 private:
  /// A Givens rotation.
  struct Rotation {
    SimdBatch cosine;
    SimdBatch sine;
  };

  void reduce_to_tridiagonal();
  void reduce_to_diagonal();
  /// Applies one QR iteration to the rows 0 … `last`, and records its rotations.
  void apply_qr_sweep(Index last, const SimdBatch& shift);
  /// Ranks the diagonal of each lane, and stores it multiplied by `scale` as the eigenvalues.
  void sort_eigenvalues(const SimdBatch& scale);
  /// Applies the Householder reflector of `row` to the vector `x`.
  void apply_reflector(Index row, SimdBatch* x) const;

  Index order_;
  bool is_graded_;
  /// All eigenvectors, if `is_graded_`.
  BatchVector graded_eigenvectors_;
  /// After reduce_to_tridiagonal(), each row holds its Householder vector.
  BatchVector matrix_;
  BatchVector reflector_scales_;
  BatchVector diagonal_;
  BatchVector subdiagonal_;
  /// A sweep of length k rotates the planes (0, 1) … (k - 1, k).
  std::vector<Index> sweep_lengths_;
  std::vector<Rotation> rotations_;
  Index rotation_count_ = 0;
  /// The index in `eigenvalues_` of each entry of `diagonal_`.
  std::vector<Eigen::Array<int, kBatchWidth, 1>> ranks_;
  BatchVector eigenvalues_;
  BatchVector eigenvectors_;
  BatchVector workspace_;
};

}  // namespace indicarta
