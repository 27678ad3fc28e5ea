#pragma once

#include <cmath>
#include <numbers>

#include "core/base/matrix.h"

namespace indicarta::gwpca {

/// Lagrange interpolation on [-1, 1] through `point_count` Chebyshev points of the first kind.
template <int point_count>
struct ChebyshevInterpolator {
  using Values = Eigen::Array<double, point_count, 1>;

  ChebyshevInterpolator() {
    for (int i = 0; i < point_count; ++i) points[i] = -std::cos(std::numbers::pi * (i + 0.5) / point_count);
    for (int i = 0; i < point_count; ++i) {
      Values differences = points[i] - points;
      differences[i] = 1;
      barycentric_weights[i] = 1 / differences.prod();
    }
  }

  /// Sets `basis[i]` to the Lagrange basis polynomial of `points[i]`, evaluated at `t`. T is double or SimdBatch.
  template <typename T>
  void evaluate_basis(const T& t, T* basis) const {
    T product = t - points[0];
    for (int i = 1; i < point_count; ++i) {
      basis[i] = product * barycentric_weights[i];
      product *= t - points[i];
    }
    product = t - points[point_count - 1];
    for (int i = point_count - 2; i > 0; --i) {
      basis[i] *= product;
      product *= t - points[i];
    }
    basis[0] = product * barycentric_weights[0];
  }

  /// In ascending order.
  Values points;
  Values barycentric_weights;
};

}  // namespace indicarta::gwpca
