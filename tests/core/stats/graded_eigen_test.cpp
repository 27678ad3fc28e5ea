#include "core/stats/graded_eigen.h"

#include <Eigen/SVD>

#include "core/stats/batch_eigen.h"
#include "core/stats/pca.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

/// Returns centered, correlated variables whose scales range from 1e-3 to 1e9, in a random order.
RowMatrix make_graded_values(Seed seed) {
  RowVector scales{{1e9, 1e4, 1, 0.05, 0.05, 1e-3}};
  Random(seed).shuffle(scales);
  const RowMatrix values = make_normal_matrix(60, 6, seed) * make_normal_matrix(6, 6, seed + 100) * scales.asDiagonal();
  return values.rowwise() - values.colwise().mean();
}

TEST(GradedEigen, PcaMatchesSingularValueDecomposition) {
  for (Seed seed = 1; seed <= 20; ++seed) {
    const RowMatrix z = make_graded_values(seed);
    const Eigen::JacobiSVD<Matrix, Eigen::ComputeThinV> svd(z);
    const Eigen::ArrayXd expected = svd.singularValues().array().square() / 59;
    const PcaResult fit = fit_pca(z);
    EXPECT_LT((fit.eigenvalues.array() / expected - 1).abs().maxCoeff(), 1e-7) << seed;
    // The oracle's stopping criterion is relative to the largest singular value, which limits its vectors.
    EXPECT_LT(max_abs_difference_up_to_sign(fit.loadings, svd.matrixV()), 1e-4) << seed;
    const Projection projection = project_units(z, fit, 5);
    EXPECT_NEAR(projection.scores.col(4).squaredNorm() / 59 / expected(4), 1, 1e-6) << seed;
  }
}

TEST(GradedEigen, CollinearLargeVariablesGiveAZeroEigenvalue) {
  RowMatrix z = make_normal_matrix(100, 4, 1) * RowVector{{1e9, 0.05, 0.01, 0}}.asDiagonal();
  z.col(3) = 0.7 * z.col(0);
  const Vector expected = fit_pca(z.leftCols(3)).eigenvalues;
  const Vector eigenvalues = fit_pca(z).eigenvalues;
  EXPECT_LT(max_abs_difference(eigenvalues.segment(1, 2), expected.tail(2)), 1e-10);
  EXPECT_EQ(eigenvalues(3), 0);
}

TEST(GradedEigen, BatchSolverMatchesPcaInEveryLane) {
  BatchVector matrices(get_packed_size(6), SimdBatch::Zero());
  // The last lane stays zero, as an unused one does.
  for (int lane = 0; lane + 1 < kBatchWidth; ++lane) {
    const RowMatrix z = make_graded_values(lane);
    for (Index i = 0; i < 6; ++i) {
      for (Index j = 0; j <= i; ++j) matrices[get_packed_index(i, j)][lane] = z.col(i).dot(z.col(j)) / 59;
    }
  }
  BatchEigenSolver solver(6, /*is_graded=*/true);
  solver.solve(matrices);
  for (int lane = 0; lane + 1 < kBatchWidth; ++lane) {
    const Vector expected = fit_pca(make_graded_values(lane)).eigenvalues;
    for (Index j = 0; j < 6; ++j) EXPECT_NEAR(solver.get_eigenvalues()[j][lane] / expected(j), 1, 1e-7);
  }
  EXPECT_EQ(solver.get_eigenvalues()[0][kBatchWidth - 1], 0);
}

}  // namespace
}  // namespace indicarta::testing
