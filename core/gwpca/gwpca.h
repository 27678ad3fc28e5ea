#pragma once

#include <span>

#include "core/base/execution.h"
#include "core/geometry/sites.h"
#include "core/gwpca/gwpca_types.h"

/// Geographically weighted PCA (Harris, Brunsdon and Charlton 2011): the PCA of the kernel-weighted covariance matrix
/// of the window around each location. `z` has n rows (units) and m columns (variables).
///
/// No result depends on the thread count, or on the order of the units unless their sites coincide. The functions throw
/// Cancelled, or InputError with a GwpcaErrorCode.
///
/// A run excludes outliers if it is robust (outliers.h), selects the bandwidth if none is given (bandwidth_search.h),
/// fits the windows (window_estimator.h), and tests for stationarity (stationarity.h). Below, n excludes the outliers
/// and the held-out units.
///
/// Window modes (WindowMode in windows/far_field.h). A term is one unit or proxy point that a window sums.
///
/// - kExact evaluates the kernel at every unit. It is used unless a condition below holds.
/// - kInterpolated interpolates the kernel over distant k-d tree nodes, within kMaxInterpolationError. The fit uses it
///   if n > 8,192 and exact windows have more than 2,500 terms on average (training_set.cpp).
/// - kCoarse gives all units of a distant node the same weight. The bandwidth search uses it as in the table below, and
///   the stationarity test uses it if exact windows would have more than 300,000 terms for each permutation
///   (stationarity.cpp). LocalFits never comes from coarse windows.
///
/// Bandwidth searches (bandwidth_search.cpp). The first row that matches applies. The data are small if
/// n ≤ GwpcaOptions::max_exact_unit_count (4,000 by default) and n × m ≤ 100,000.
///
/// | Data      | Bandwidth | Kernel                    | Search               | Windows | Units left out in turn |
/// | --------- | --------- | ------------------------- | -------------------- | ------- | ---------------------- |
/// | Small     | Adaptive  | Any                       | Every neighbor count | kExact  | All                    |
/// | Small     | Fixed     | Bisquare, tricube, boxcar | kFineSearch          | kExact  | All, up to 8,192       |
/// | Small     | Fixed     | Gaussian, exponential     | kSmoothKernelSearch  | kExact  | All, up to 8,192       |
/// | n ≤ 8,192 | Any       | Any                       | kCoarseSearch        | kCoarse | All                    |
/// | n > 8,192 | Any       | Any                       | kSampledSearch       | kCoarse | A sample of 8,192      |
namespace indicarta {

/// Fits a local PCA at the site of each unit.
///
/// A window of k units takes O(k m² + m³) time, and about O(√k m² + m³) once k is in the thousands.
/// Throws InputError if no window contains enough units.
[[nodiscard]] GwpcaResult fit_gwpca(const RowMatrix& z, const Sites& sites, const GwpcaOptions& options,
                                    const Execution& execution = {});

/// Fits on all units except `held_out_units`, and computes the residuals of those. They affect no automatic setting.
///
/// As in cross-validation, a held-out unit counts as the first neighbor of an adaptive bandwidth. A robust fit does not
/// standardize `z` again.
[[nodiscard]] GwpcaHeldOutResult fit_gwpca_held_out(const RowMatrix& z, const Sites& sites,
                                                    std::span<const int> held_out_units, const GwpcaOptions& options,
                                                    const Execution& execution = {});

}  // namespace indicarta
