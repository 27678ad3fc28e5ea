#pragma once

#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/geometry/sites.h"

namespace indicarta::gwpca {

/// Both lists keep the order of the input.
struct OutlierSplit {
  std::vector<int> inliers;
  std::vector<int> outliers;
};

/// Splits `units` into inliers and outliers. An outlier has a large Mahalanobis distance from the inliers around it.
///
/// The moments of the inliers are an M-estimate with weights of 0 and 1. As in the minimum covariance determinant,
/// concentration steps start from the most central half of the units, so that outliers cannot mask each other. The
/// windows do not depend on the bandwidth, so each unit is classified once, and later steps cost as much as in a fit
/// that is not robust. In normally distributed data, about one unit in 500 is classified as an outlier.
[[nodiscard]] OutlierSplit detect_local_outliers(const RowMatrix& z, const Sites& sites, std::span<const int> units,
                                                 const Execution& execution);

}  // namespace indicarta::gwpca
