#include <ranges>

#include "tests/core/gwpca/oracle.h"

namespace indicarta::testing {
namespace {

TEST(GwpcaFit, ExactWindowsMatchNaiveFit) {
  for (const SiteLayout layout : kSiteLayouts) {
    const Sites sites = make_sites(layout, 203);
    const RowMatrix z = make_nonstationary_values(sites, 4);
    for (const Kernel kernel : kKernels) {
      for (const bool is_adaptive : {true, false}) {
        for (const bool uses_correlation : {false, true}) {
          const WindowOptions window{
              .kernel = kernel, .is_adaptive = is_adaptive, .uses_correlation = uses_correlation};
          SCOPED_TRACE(describe_case(layout, window));
          const double bandwidth = is_adaptive ? 25 : 0.6 * get_layout_width(layout);
          const GwpcaResult result =
              fit_gwpca(z, sites, {.window = window, .bandwidth = bandwidth, .component_count = 2});
          expect_matches_naive_fits(result, z, sites, window, /*stride=*/7, /*tolerance=*/1e-11);
        }
      }
    }
  }
}

TEST(GwpcaFit, InterpolatedWindowsMatchNaiveFit) {
  const std::array layouts = {SiteLayout::kLattice, SiteLayout::kAntimeridian, SiteLayout::kUniform, SiteLayout::kGlobe,
                              SiteLayout::kClustered};
  for (const auto [layout, kernel] : std::views::zip(layouts, kKernels)) {
    const WindowOptions window{.kernel = kernel};
    SCOPED_TRACE(describe_case(layout, window));
    const Sites sites = make_sites(layout, 8300);
    const RowMatrix z = make_nonstationary_values(sites, 3);
    const GwpcaResult result =
        fit_gwpca(z, sites, {.window = window, .bandwidth = 7000, .component_count = 1}, Execution(2));
    EXPECT_TRUE(result.setup.is_interpolated);
    expect_matches_naive_fits(result, z, sites, window, /*stride=*/499, /*tolerance=*/1e-8);
  }
}

TEST(GwpcaFit, EqualsGlobalPcaWithEqualWeights) {
  constexpr Index kUnitCount = 70;
  const Sites sites = make_sites(SiteLayout::kUniform, kUnitCount);
  const GwpcaOptions options{.window = {.kernel = Kernel::kBoxcar}, .bandwidth = kUnitCount, .component_count = 2};
  for (const Index variable_count : {2, 13, 40}) {
    const RowMatrix z = make_nonstationary_values(sites, variable_count);
    const PcaResult global_pca = fit_pca(z);
    const LocalFits fits = fit_gwpca(z, sites, options).fits;
    // The local divisor is n, and the global one is n - 1.
    const RowVector expected_eigenvalues = global_pca.eigenvalues.head(2) * (kUnitCount - 1) / kUnitCount;
    EXPECT_LE(max_abs_difference(fits.eigenvalues, expected_eigenvalues.replicate(kUnitCount, 1)), 1e-11);
    EXPECT_LE(max_abs_difference(fits.scores, project_units(z, global_pca, 2).scores), 1e-11);
    EXPECT_LE(max_abs_difference(fits.effective_unit_counts, Vector::Constant(kUnitCount, kUnitCount)), 1e-11);
  }
}

TEST(GwpcaFit, IsAccurateWithLargeOffset) {
  const Sites sites = make_sites(SiteLayout::kUniform, 100);
  const GwpcaOptions options{.bandwidth = 30, .component_count = 3};
  RowMatrix z = make_nonstationary_values(sites, 3);
  z.col(1).array() += 1e9;
  const RowMatrix offset_eigenvalues = fit_gwpca(z, sites, options).fits.eigenvalues;
  z.col(1).array() -= 1e9;
  EXPECT_LE(max_abs_difference(offset_eigenvalues, fit_gwpca(z, sites, options).fits.eigenvalues), 1e-6);
}

TEST(GwpcaFit, IgnoresVariablesThatAreConstantInWindow) {
  // On a 20 × 20 lattice, variable 1 is constant in the west and in the east, and all are constant in the last 5 rows.
  const Sites sites = make_sites(SiteLayout::kLattice, 400);
  RowMatrix z = make_stationary_values(sites, 3);
  for (Index i = 0; i < z.rows(); ++i) {
    z(i, 1) = i % 20 < 10 ? 0.1 : 7.3;
    if (i >= 300) z.row(i) << 0.3, 0.7, -1.1;
  }
  const LocalFits fits =
      fit_gwpca(z, sites, {.window = {.uses_correlation = true}, .bandwidth = 20, .component_count = 3}).fits;
  for (const Index unit : {0, 6, 13, 19, 105}) {
    EXPECT_NEAR(fits.variances[unit], 2, 1e-12);
    EXPECT_EQ(fits.eigenvalues(unit, 2), 0);
    EXPECT_NEAR(fits.loadings[0](unit, 1), 0, 1e-12);
    EXPECT_EQ(fits.winning_variables(unit, 0), 0) << "The loadings of a 2 × 2 correlation matrix are tied.";
  }
  constexpr Index kUnitAtBoundary = 10;
  EXPECT_NEAR(fits.variances[kUnitAtBoundary], 3, 1e-12);
  constexpr Index kUnitInConstantRows = 390;
  EXPECT_EQ(fits.variances[kUnitInConstantRows], 0);
  EXPECT_TRUE(std::isnan(fits.compute_share(0, 1)[kUnitInConstantRows]));
  EXPECT_TRUE(std::isnan(fits.winning_variables(kUnitInConstantRows, 0)));
  EXPECT_TRUE(fits.scores.allFinite());
  EXPECT_TRUE(fits.cv_errors.allFinite());
  EXPECT_TRUE(fits.eigenvalues.allFinite());
}

/// Returns the minimum valid bandwidth that a fit reports, in its result or its error, or nothing if all units are
/// fitted.
std::optional<double> find_reported_min_bandwidth(const RowMatrix& z, const Sites& sites, const GwpcaOptions& options) {
  GwpcaResult result;
  if (const auto error = capture_input_error([&] { result = fit_gwpca(z, sites, options); })) {
    EXPECT_EQ(error->get_code<GwpcaErrorCode>(), GwpcaErrorCode::kBandwidthTooSmall);
    const std::string message = error->what();
    return std::stod(message.substr(message.rfind(' ')));
  }
  EXPECT_EQ(result.fits.eigenvalues.col(0).array().isNaN().count(), result.unfitted_count);
  EXPECT_EQ(result.min_valid_bandwidth.has_value(), result.unfitted_count > 0);
  return result.min_valid_bandwidth;
}

TEST(GwpcaFit, ReportsMinValidBandwidth) {
  for (const SiteLayout layout : kSiteLayouts) {
    Sites sites = make_sites(layout, 150);
    if (layout == SiteLayout::kCoincident) std::fill_n(sites.points.begin(), 20, sites.points[0]);
    const RowMatrix z = make_nonstationary_values(sites, 3);
    for (const Kernel kernel : kKernels) {
      for (const bool is_adaptive : {true, false}) {
        const WindowOptions window{.kernel = kernel, .is_adaptive = is_adaptive};
        SCOPED_TRACE(describe_case(layout, window));
        const auto find_min_bandwidth = [&](double given_bandwidth) {
          return find_reported_min_bandwidth(z, sites, {.window = window, .bandwidth = given_bandwidth});
        };
        const std::optional<double> min_bandwidth = find_min_bandwidth(1);
        ASSERT_TRUE(min_bandwidth.has_value());
        EXPECT_EQ(find_min_bandwidth(*min_bandwidth), std::nullopt);
        EXPECT_EQ(find_min_bandwidth(is_adaptive ? *min_bandwidth - 1 : *min_bandwidth * 0.998), min_bandwidth);
      }
    }
  }
}

TEST(GwpcaFit, IsIndependentOfThreadCount) {
  for (const Index unit_count : {150, 8300}) {
    const Sites sites = make_sites(SiteLayout::kClustered, unit_count);
    const RowMatrix z = make_nonstationary_values(sites, 2);
    const GwpcaOptions options{.is_robust = unit_count < 1000, .simulation_count = 5};
    const GwpcaResult serial = fit_gwpca(z, sites, options);
    const GwpcaResult parallel = fit_gwpca(z, sites, options, Execution(3));
    EXPECT_EQ(serial.setup.curve.errors, parallel.setup.curve.errors);
    EXPECT_EQ(serial.fits.scores, parallel.fits.scores);
    EXPECT_EQ(serial.fits.cv_errors, parallel.fits.cv_errors);
    EXPECT_EQ(serial.stationarity->simulated_statistics, parallel.stationarity->simulated_statistics);
  }
}

TEST(GwpcaFit, StopsSoonAfterCancellation) {
  const Sites sites = make_sites(SiteLayout::kUniform, 100);
  const RowMatrix z = make_nonstationary_values(sites, 3);
  for (const double cancellation_progress : {0.01, 0.5, 0.95}) {
    double progress = 0;
    const Execution execution(1, {.is_cancelled = [&] { return progress >= cancellation_progress; },
                                  .on_progress = [&](double fraction) { progress = fraction; }});
    EXPECT_THROW((void)fit_gwpca(z, sites, {.is_robust = true, .simulation_count = 99}, execution), Cancelled);
    EXPECT_LT(progress, cancellation_progress + 0.05);
  }
}

/// Provides 12 units with 3 variables.
class GwpcaValidation : public ::testing::Test {
 protected:
  [[nodiscard]] std::optional<InputError> try_fit(const GwpcaOptions& options) const {
    return capture_input_error([&] { (void)fit_gwpca(z_, sites_, options); });
  }

  /// Moves nine units to one site and three to another.
  void collapse_to_two_sites() {
    std::fill_n(sites_.points.begin(), 9, sites_.points[0]);
    std::fill_n(sites_.points.begin() + 9, 3, sites_.points[9]);
  }

  Sites sites_ = make_sites(SiteLayout::kUniform, 12);
  RowMatrix z_ = make_nonstationary_values(sites_, 3);
};

TEST_F(GwpcaValidation, ThrowsOnTooSmallBandwidth) {
  expect_input_error(try_fit({.bandwidth = 5}), GwpcaErrorCode::kBandwidthTooSmall, "valid for every feature is 6.");
}

TEST_F(GwpcaValidation, ThrowsOnFractionalAdaptiveBandwidth) {
  expect_input_error(try_fit({.bandwidth = 8.5}), GwpcaErrorCode::kInvalidNeighborCount, "got 8.5");
}

TEST_F(GwpcaValidation, ThrowsOnAdaptiveBandwidthAboveUnitCount) {
  expect_input_error(try_fit({.bandwidth = 13}), GwpcaErrorCode::kInvalidNeighborCount, "up to the 12");
}

TEST_F(GwpcaValidation, ThrowsOnZeroBandwidth) {
  expect_input_error(try_fit({.bandwidth = 0}), GwpcaErrorCode::kNonPositiveBandwidth, "above 0");
}

TEST_F(GwpcaValidation, ThrowsOnTooManyComponents) {
  expect_input_error(try_fit({.component_count = 4}), GwpcaErrorCode::kInvalidComponentCount, "from 1 to 3; got 4");
}

TEST_F(GwpcaValidation, ThrowsOnTooFewUnitsForRobustFit) {
  expect_input_error(try_fit({.is_robust = true}), GwpcaErrorCode::kTooFewUnitsForRobustFit, "at least 16");
}

TEST_F(GwpcaValidation, ThrowsOnTooFewUnits) {
  z_ = make_normal_matrix(12, 10, 1);
  expect_input_error(try_fit({}), GwpcaErrorCode::kTooFewUnits, "at least 13");
}

TEST_F(GwpcaValidation, ThrowsOnTiedDistancesWithAdaptiveBandwidth) {
  collapse_to_two_sites();
  expect_input_error(try_fit({}), GwpcaErrorCode::kTooManyTiedDistances, "same location or are equidistant");
}

TEST_F(GwpcaValidation, AcceptsTiedDistancesWithFixedBandwidth) {
  collapse_to_two_sites();
  EXPECT_FALSE(try_fit({.window = {.is_adaptive = false}}).has_value());
}

TEST_F(GwpcaValidation, ThrowsIfAllSitesCoincide) {
  std::ranges::fill(sites_.points, sites_.points[0]);
  expect_input_error(try_fit({.window = {.is_adaptive = false}}), GwpcaErrorCode::kAllSitesCoincide,
                     "All features have the same location");
}

class GwpcaHeldOut : public ::testing::Test {
 protected:
  static constexpr std::array kHeldOutUnits = {90, 3, 41};

  Sites sites_ = make_sites(SiteLayout::kUniform, 120);
  RowMatrix z_ = make_nonstationary_values(sites_, 4);
};

TEST_F(GwpcaHeldOut, SingleUnitMatchesLeaveOneOutError) {
  constexpr int kUnit = 17;
  for (const WindowOptions window :
       {WindowOptions(), WindowOptions{.kernel = Kernel::kGaussian, .uses_correlation = true}}) {
    const GwpcaOptions options{.window = window, .bandwidth = 30, .component_count = 3};
    const RowMatrix residuals = fit_gwpca_held_out(z_, sites_, std::array{kUnit}, options).residuals;
    for (int q = 1; q <= 3; ++q) {
      EXPECT_NEAR(residuals(0, q - 1), compute_naive_cv_error(z_, sites_, kUnit, window, 30, q), 1e-10);
    }
  }
}

TEST_F(GwpcaHeldOut, HeldOutValuesAffectOnlyTheirOwnResiduals) {
  const GwpcaHeldOutResult original = fit_gwpca_held_out(z_, sites_, kHeldOutUnits, {.is_robust = true});
  z_.row(kHeldOutUnits[1]).array() += 50;
  const GwpcaHeldOutResult changed = fit_gwpca_held_out(z_, sites_, kHeldOutUnits, {.is_robust = true});
  EXPECT_EQ(changed.setup.curve.errors, original.setup.curve.errors);
  EXPECT_EQ(changed.residuals.row(0), original.residuals.row(0));
  EXPECT_GT(changed.residuals(1, 0), 100);
}

TEST_F(GwpcaHeldOut, FallsBackToGlobalPcaIfWindowIsTooSmall) {
  const GwpcaOptions options{.window = {.is_adaptive = false}, .bandwidth = 10, .component_count = 2};
  const GwpcaHeldOutResult result = fit_gwpca_held_out(z_, sites_, kHeldOutUnits, options);
  const Vector global_residuals = project_units(z_, result.setup.global_pca, 2).residuals;
  for (Index i = 0; i < std::ssize(kHeldOutUnits); ++i) {
    EXPECT_NEAR(result.residuals(i, 1), global_residuals[kHeldOutUnits[i]], 1e-12);
  }
}

}  // namespace
}  // namespace indicarta::testing
