#pragma once

#include <array>
#include <functional>
#include <optional>

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/gwpca/gwpca.h"
#include "tests/support/input_errors.h"
#include "tests/support/samples.h"

/// A naive implementation of GWPCA from its definition, and generators of test data.
namespace indicarta::testing {

inline constexpr std::array kKernels = {Kernel::kBisquare, Kernel::kGaussian, Kernel::kExponential, Kernel::kTricube,
                                        Kernel::kBoxcar};

enum class SiteLayout {
  kUniform,
  /// A few tight clusters on a sparse background.
  kClustered,
  /// A square lattice, in which many distances are tied.
  kLattice,
  /// Three coincident units at each location.
  kCoincident,
  /// Geographic sites on the whole sphere.
  kGlobe,
  /// Geographic sites in a small area across the antimeridian.
  kAntimeridian,
};
inline constexpr std::array kSiteLayouts = {SiteLayout::kUniform,    SiteLayout::kClustered, SiteLayout::kLattice,
                                            SiteLayout::kCoincident, SiteLayout::kGlobe,     SiteLayout::kAntimeridian};

[[nodiscard]] Sites make_sites(SiteLayout layout, Index site_count, Seed seed = 1);
/// Returns the approximate distance across the sites of `layout`.
[[nodiscard]] double get_layout_width(SiteLayout layout);
/// Returns a description for SCOPED_TRACE.
[[nodiscard]] std::string describe_case(SiteLayout layout, WindowOptions window);

/// Returns normally distributed values with one strong factor, and the same distribution at every site.
[[nodiscard]] RowMatrix make_stationary_values(const Sites& sites, Index variable_count, Seed seed = 1);
/// As make_stationary_values(), but the means and the factor's strength and loadings change from west to east.
[[nodiscard]] RowMatrix make_nonstationary_values(const Sites& sites, Index variable_count, Seed seed = 1);

/// Returns the given `units` of `sites`.
[[nodiscard]] Sites select_sites(const Sites& sites, const std::vector<int>& units);

/// Returns the weight of each site in the window at `center`.
[[nodiscard]] Vector compute_naive_weights(const Sites& sites, Point center, WindowOptions window, double bandwidth);

/// The weighted PCA of one window.
struct NaiveFit {
  NaiveFit(const RowMatrix& z, const Vector& weights, bool uses_correlation);
  [[nodiscard]] RowVector compute_scores(const RowVector& values) const;
  [[nodiscard]] double compute_residual(const RowVector& values, Index component_count) const;

  RowVector mean;
  /// The local standard deviations for a correlation matrix, and ones otherwise.
  RowVector scale;
  Vector eigenvalues;
  Matrix loadings;
  double effective_unit_count;
};

/// Returns the leave-one-out error of `unit`.
[[nodiscard]] double compute_naive_cv_error(const RowMatrix& z, const Sites& sites, Index unit, WindowOptions window,
                                            double bandwidth, Index component_count);

/// Compares `result.fits` with NaiveFit at every `stride`-th unit.
void expect_matches_naive_fits(const GwpcaResult& result, const RowMatrix& z, const Sites& sites, WindowOptions window,
                               Index stride, double tolerance);

/// Returns the sample standard deviation.
[[nodiscard]] double compute_standard_deviation(const Vector& values);

}  // namespace indicarta::testing
