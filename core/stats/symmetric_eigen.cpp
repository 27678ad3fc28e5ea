#include "core/stats/symmetric_eigen.h"

#include <stdexcept>

#include <Eigen/Eigenvalues>

namespace indicarta {
namespace {

Eigen::SelfAdjointEigenSolver<Matrix> solve_eigenproblem(const Matrix& matrix, int decomposition_options) {
  Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix, decomposition_options);
  if (solver.info() != Eigen::Success) throw std::runtime_error("an eigendecomposition did not converge");
  return solver;
}

}  // namespace

EigenPairs compute_eigenpairs(const Matrix& matrix) {
  const auto solver = solve_eigenproblem(matrix, Eigen::ComputeEigenvectors);
  return {.values = solver.eigenvalues().reverse(), .vectors = solver.eigenvectors().rowwise().reverse()};
}

Vector compute_eigenvalues(const Matrix& matrix) {
  return solve_eigenproblem(matrix, Eigen::EigenvaluesOnly).eigenvalues().reverse();
}

}  // namespace indicarta
