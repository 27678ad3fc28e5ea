#pragma once

#include <limits>

#include <Eigen/Core>

namespace indicarta {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using RowVector = Eigen::RowVectorXd;
/// A column-major matrix, for small square matrices and for loadings, which have one column for each component.
using Matrix = Eigen::MatrixXd;
/// A row-major matrix, for data with one row for each unit.
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Represents a missing or undefined value. It is written to layers as NULL.
inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

}  // namespace indicarta
