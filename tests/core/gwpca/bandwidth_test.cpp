#include "tests/core/gwpca/oracle.h"

namespace indicarta::testing {
namespace {

/// Returns the cross-validation score of one component at a given `bandwidth`.
double compute_cv_score(const RowMatrix& z, const Sites& sites, WindowOptions window, double bandwidth) {
  return fit_gwpca(z, sites, {.window = window, .bandwidth = bandwidth, .component_count = 1}).cv_score;
}

TEST(GwpcaBandwidthSearch, ExhaustiveCurveMatchesFitsAtGivenBandwidths) {
  for (const SiteLayout layout : kSiteLayouts) {
    const Sites sites = make_sites(layout, 130);
    const RowMatrix z = make_nonstationary_values(sites, 3);
    for (const Kernel kernel : kKernels) {
      const WindowOptions window{.kernel = kernel, .uses_correlation = layout == SiteLayout::kUniform};
      SCOPED_TRACE(describe_case(layout, window));
      const GwpcaResult result = fit_gwpca(z, sites, {.window = window, .component_count = 2});
      const BandwidthCurve& curve = result.setup.curve;
      EXPECT_TRUE(curve.is_exhaustive);
      EXPECT_EQ(curve.bandwidths.back(), 130);
      EXPECT_EQ(result.unfitted_count, 0);
      EXPECT_NEAR(result.cv_score, curve.errors.col(1).minCoeff(), 1e-9);
      for (Index i = 0; i < curve.errors.rows(); i += 1 + i / 20) {
        ASSERT_NEAR(curve.errors(i, 0) / compute_cv_score(z, sites, window, curve.bandwidths[i]), 1, 1e-9) << i;
      }
    }
  }
}

TEST(GwpcaBandwidthSearch, FixedBandwidthIsAtLeastAsGoodAsDenseScan) {
  constexpr int kScanStepCount = 200;
  const Sites sites = make_sites(SiteLayout::kUniform, 150);
  const RowMatrix z = make_nonstationary_values(sites, 4);
  for (const Kernel kernel : {Kernel::kBisquare, Kernel::kGaussian, Kernel::kExponential, Kernel::kTricube}) {
    const WindowOptions window{.kernel = kernel, .is_adaptive = false};
    const GwpcaResult result = fit_gwpca(z, sites, {.window = window, .component_count = 1});
    EXPECT_EQ(result.cv_score, compute_cv_score(z, sites, window, result.setup.bandwidth));
    const double min_bandwidth = result.setup.curve.bandwidths.front();
    for (int step = 0; step < kScanStepCount; ++step) {
      const double bandwidth = min_bandwidth * std::pow(1.3e5 / min_bandwidth, 1.0 * step / kScanStepCount);
      EXPECT_GE(compute_cv_score(z, sites, window, bandwidth), result.cv_score * (1 - 1e-7));
    }
  }
}

TEST(GwpcaBandwidthSearch, SampledSearchIsNearOptimal) {
  const Sites sites = make_sites(SiteLayout::kUniform, 20'000);
  const RowMatrix z = make_nonstationary_values(sites, 3);
  const GwpcaResult result = fit_gwpca(z, sites, {.component_count = 1}, Execution(2));
  const BandwidthCurve& curve = result.setup.curve;
  EXPECT_FALSE(curve.is_exhaustive);
  EXPECT_EQ(curve.evaluated_unit_count, 8192);
  EXPECT_NEAR(curve.errors.col(0).minCoeff() / result.cv_score, 1, 0.03);
  for (const double bandwidth : {100, 250, 600, 1500}) {
    EXPECT_LT(result.cv_score, 1.002 * compute_cv_score(z, sites, WindowOptions(), bandwidth));
  }
}

TEST(GwpcaBandwidthSearch, CoarseSearchIsNearOptimal) {
  for (Index i = 0; i < std::ssize(kSiteLayouts); ++i) {
    GwpcaOptions options{.window = {.kernel = kKernels[i % kKernels.size()]}, .component_count = 1};
    SCOPED_TRACE(describe_case(kSiteLayouts[i], options.window));
    const Sites sites = make_sites(kSiteLayouts[i], 700);
    const RowMatrix z = make_nonstationary_values(sites, 3);
    const double optimal_score = fit_gwpca(z, sites, options, Execution(2)).cv_score;
    options.max_exact_unit_count = 0;
    const GwpcaResult coarse_result = fit_gwpca(z, sites, options);
    const BandwidthCurve& curve = coarse_result.setup.curve;
    EXPECT_FALSE(curve.is_exhaustive);
    EXPECT_NEAR(coarse_result.cv_score / optimal_score, 1, 2e-3);
    const double widest_score = compute_cv_score(z, sites, options.window, curve.bandwidths.back());
    EXPECT_NEAR(curve.errors(curve.errors.rows() - 1, 0) / widest_score, 1, 0.05);
  }
}

TEST(GwpcaBandwidthSearch, UsesKaiserCountIfAllComponentsAreKept) {
  const Sites sites = make_sites(SiteLayout::kUniform, 80);
  const RowMatrix z = make_nonstationary_values(sites, 4);
  EXPECT_EQ(fit_gwpca(z, sites, {.component_count = 4}).setup.bandwidth, fit_gwpca(z, sites, {}).setup.bandwidth);
}

TEST(GwpcaBandwidthSearch, SelectsWidestBandwidthIfAllErrorsAreZero) {
  const Sites sites = make_sites(SiteLayout::kUniform, 80);
  RowMatrix z = make_nonstationary_values(sites, 3);
  z.col(2) = -z.col(0) - z.col(1);
  EXPECT_EQ(fit_gwpca(z, sites, {.component_count = 2}).setup.bandwidth, 80);
}

TEST(GwpcaBandwidth, DominantVariablesGiveTheSameSmallComponentsAtAnyScale) {
  // Two components absorb the two dominant variables, so the others converge as their scales grow.
  const Sites sites = make_sites(SiteLayout::kUniform, 120);
  const auto fit_scaled_values = [&](double first_scale, double second_scale) {
    RowMatrix z = make_nonstationary_values(sites, 5);
    z.col(1) *= first_scale;
    z.col(3) *= second_scale;
    return fit_gwpca(z, sites, {.component_count = 3, .is_standardized = false});
  };
  const GwpcaResult expected = fit_scaled_values(3e3, 1e3);
  const GwpcaResult result = fit_scaled_values(1e12, 1e6);
  ASSERT_LT(expected.setup.bandwidth, 120);
  EXPECT_EQ(result.setup.bandwidth, expected.setup.bandwidth);
  EXPECT_NEAR(result.cv_score / expected.cv_score, 1, 1e-4);
  EXPECT_LT(max_abs_difference(result.fits.eigenvalues.col(2), expected.fits.eigenvalues.col(2)), 1e-4);
  EXPECT_LT(max_abs_difference(result.fits.scores.col(2).cwiseAbs(), expected.fits.scores.col(2).cwiseAbs()), 1e-3);
}

}  // namespace
}  // namespace indicarta::testing
