#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// The transformation z = (value - `center`) / `scale` of each variable. An inverted variable has a negative scale.
struct Scaling {
  RowVector center;
  RowVector scale;

  [[nodiscard]] RowMatrix scale_values(const RowMatrix& values) const;
};

/// Centers each column on its mean and, if `standardize`, divides it by its standard deviation (divisor n - 1).
/// Missing values are ignored. `inverted` is either empty, or specifies for each column whether to negate it.
[[nodiscard]] Scaling fit_scaling(const RowMatrix& values, bool standardize = true,
                                  const std::vector<bool>& inverted = {});

/// Returns the z-scores of each column.
[[nodiscard]] inline RowMatrix compute_z_scores(const RowMatrix& values) {
  return fit_scaling(values).scale_values(values);
}

}  // namespace indicarta
