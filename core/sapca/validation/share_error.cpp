#include "core/sapca/validation/share_error.h"

#include <algorithm>

namespace indicarta {
namespace {

/// The standard error of a ratio estimator assumes independent units, but each unit is also in the training set of the
/// other folds. With five folds that multiplies the variance by about 1 + 5/4 = 1.5², as simulations on noise confirm.
constexpr double kStandardErrorInflation = 1.5;

/// The floor of a standard error. If the components fit the data exactly, the shares differ only by rounding errors.
constexpr double kMinStandardError = 1e-12;

}  // namespace

double compute_share_standard_error(const Vector& residuals, const Vector& squared_norms) {
  const double total = squared_norms.sum();
  const double ratio = residuals.sum() / total;
  return std::max(kMinStandardError, kStandardErrorInflation * (residuals - ratio * squared_norms).norm() / total);
}

}  // namespace indicarta
