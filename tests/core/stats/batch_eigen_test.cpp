#include "core/stats/batch_eigen.h"

#include "core/stats/symmetric_eigen.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

/// Returns one symmetric matrix for each lane, each with a different degenerate spectrum, scale or sparsity pattern.
std::vector<Matrix> make_edge_case_matrices(Index order, Seed seed) {
  const auto make_random = [&](int lane) -> Matrix {
    const Matrix noise = make_normal_matrix(order, order, seed * kBatchWidth + lane);
    return noise + noise.transpose();
  };
  const auto make_from_spectrum = [&](int lane, auto get_eigenvalue) -> Matrix {
    const Matrix basis = compute_eigenpairs(make_random(lane)).vectors;
    return basis * Vector::NullaryExpr(order, get_eigenvalue).asDiagonal() * basis.transpose();
  };
  const auto make_from_entries = [&](auto get_entry) -> Matrix { return Matrix::NullaryExpr(order, order, get_entry); };
  const auto make_scaled_random = [&](int lane, auto get_factor) -> Matrix {
    return make_random(lane).cwiseProduct(make_from_entries(get_factor));
  };
  return {
      Matrix::Zero(order, order),
      Matrix::Identity(order, order),
      Matrix::Ones(order, order),
      // Diagonal.
      make_scaled_random(3, [](Index i, Index j) { return i == j ? 0.5 : 0.0; }),
      // Repeated, geometrically decreasing, and nearly equal eigenvalues, and rank 1.
      make_from_spectrum(4, [](Index i) { return 1.0 * (i % 2); }),
      make_from_spectrum(5, [](Index i) { return std::pow(1e-3, i); }),
      make_from_spectrum(6, [](Index i) { return 1 + 1e-15 * i; }),
      make_from_spectrum(7, [](Index i) { return i == 0 ? 1.0 : 0.0; }),
      // Squares of the entries are close to overflow and to underflow.
      make_random(8) * 1e150,
      make_random(9) * 1e-150,
      // Tridiagonal with a zero diagonal.
      make_from_entries([](Index i, Index j) { return std::abs(i - j) == 1 ? 1.0 : 0.0; }),
      // Block-diagonal.
      make_scaled_random(11, [](Index i, Index j) { return i / 3 == j / 3 ? 1.0 : 0.0; }),
      // Graded downward and upward.
      make_scaled_random(12, [](Index i, Index j) { return std::pow(1e-4, i + j); }),
      make_scaled_random(13, [&](Index i, Index j) { return std::pow(1e-4, 2 * order - i - j); }),
      // A zero row and column.
      make_scaled_random(14, [](Index i, Index j) { return i == 1 || j == 1 ? 0.0 : 1.0; }),
      make_random(15),
  };
}

/// Returns the scatter matrix of up to three random points, some of whose coordinates are zero.
Matrix make_low_rank_scatter(Index order, bool has_integer_entries, Random& random) {
  const Seed seed = random.next_bits();
  const Index point_count = random.next_index(4);
  Matrix points = make_normal_matrix(order, point_count, seed);
  const Index zero_row_count = random.next_index(order);
  for (Index i = 0; i < zero_row_count; ++i) points.row(random.next_index(order)).setZero();
  if (has_integer_entries) points = points.array().round();
  return points * points.transpose();
}

BatchVector pack_lower_triangles(const std::vector<Matrix>& matrices) {
  const Index order = matrices[0].rows();
  BatchVector packed(get_packed_size(order));
  for (Index i = 0; i < order; ++i) {
    for (Index j = 0; j <= i; ++j) {
      packed[get_packed_index(i, j)] = SimdBatch::NullaryExpr([&](Index lane) { return matrices[lane](i, j); });
    }
  }
  return packed;
}

/// Decomposes one matrix in each lane, and checks every output of `solver`. As in LAPACK's tests, the tolerance is a
/// multiple of order × epsilon × norm.
void expect_accurate_decomposition(const std::vector<Matrix>& matrices, BatchEigenSolver& solver) {
  ASSERT_EQ(matrices.size(), kBatchWidth);
  const Index order = matrices[0].rows();
  const Matrix test_vectors = make_normal_matrix(order, kBatchWidth, 3);
  BatchVector transformed(order);
  for (Index i = 0; i < order; ++i) transformed[i] = test_vectors.row(i);
  solver.solve(pack_lower_triangles(matrices));
  solver.transform_to_eigenbasis(transformed);
  const SimdBatch first_entry = solver.compute_eigenvectors(1)[0];
  const BatchVector& all_entries = solver.compute_eigenvectors(order);
  EXPECT_TRUE((first_entry == all_entries[0]).all());
  const double tolerance = 50 * order * std::numeric_limits<double>::epsilon();
  for (int lane = 0; lane < kBatchWidth; ++lane) {
    SCOPED_TRACE("order " + std::to_string(order) + ", lane " + std::to_string(lane));
    const Matrix& matrix = matrices[lane];
    const Vector eigenvalues = Vector::NullaryExpr(order, [&](Index i) { return solver.get_eigenvalues()[i][lane]; });
    const Vector coordinates = Vector::NullaryExpr(order, [&](Index i) { return transformed[i][lane]; });
    const Matrix eigenvectors =
        Matrix::NullaryExpr(order, order, [&](Index i, Index j) { return all_entries[j * order + i][lane]; });
    const double norm = matrix.cwiseAbs().colwise().sum().maxCoeff();
    EXPECT_LE(max_abs_difference(eigenvalues, compute_eigenvalues(matrix)), tolerance * norm);
    EXPECT_LE(max_abs_difference(matrix * eigenvectors, eigenvectors * eigenvalues.asDiagonal()), tolerance * norm);
    EXPECT_LE(max_abs_difference(eigenvectors.transpose() * eigenvectors, Matrix::Identity(order, order)), tolerance);
    EXPECT_LE(max_abs_difference(coordinates, eigenvectors.transpose() * test_vectors.col(lane)), 4 * tolerance);
  }
}

TEST(BatchEigenSolver, MatchesEigenOnEdgeCases) {
  for (const Index order : {1, 2, 3, 4, 7, 10, 30}) {
    BatchEigenSolver solver(order);
    for (Seed seed = 0; seed < 4; ++seed) expect_accurate_decomposition(make_edge_case_matrices(order, seed), solver);
  }
}

TEST(BatchEigenSolver, MatchesEigenOnSmallIntegers) {
  Random random(1);
  for (Index order = 2; order <= 6; ++order) {
    BatchEigenSolver solver(order);
    for (int batch = 0; batch < 40; ++batch) {
      std::vector<Matrix> matrices(kBatchWidth);
      for (Matrix& matrix : matrices) {
        const Matrix entries = Matrix::NullaryExpr(order, order, [&] { return random.next_index(3) - 1.0; });
        matrix = entries.selfadjointView<Eigen::Lower>();
      }
      expect_accurate_decomposition(matrices, solver);
    }
  }
}

TEST(BatchEigenSolver, MatchesEigenOnLowRankScatterMatrices) {
  Random random(2);
  for (const Index order : {3, 4, 6, 10}) {
    BatchEigenSolver solver(order);
    for (int batch = 0; batch < 500; ++batch) {
      std::vector<Matrix> matrices(kBatchWidth);
      const bool has_integer_entries = batch % 2 == 0;
      for (Matrix& matrix : matrices) matrix = make_low_rank_scatter(order, has_integer_entries, random);
      expect_accurate_decomposition(matrices, solver);
    }
  }
}

TEST(BatchEigenSolver, ThrowsOnNonFiniteEntry) {
  BatchVector packed(get_packed_size(3), SimdBatch::Ones());
  packed[1][5] = kMissing;
  EXPECT_THROW(BatchEigenSolver(3).solve(packed), std::runtime_error);
}

}  // namespace
}  // namespace indicarta::testing
