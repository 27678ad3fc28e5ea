#include "tests/core/gwpca/oracle.h"

namespace indicarta::testing {
namespace {

/// Data sets without spatial structure.
struct NullData {
  Index unit_count = 0;
  int dataset_count = 0;
  bool is_skewed = false;
};

/// Expects the p-values from 19 permutations to be uniformly distributed, within three standard errors.
void expect_nominal_level(const NullData& null_data, const GwpcaOptions& options) {
  Eigen::ArrayXd p_values(null_data.dataset_count);
  Execution(2).parallel_for(null_data.dataset_count, [&](Index i, int) {
    const Sites sites = make_sites(SiteLayout::kUniform, null_data.unit_count, i);
    RowMatrix z = make_stationary_values(sites, 3, i);
    if (null_data.is_skewed) z = (z / 2).array().exp();
    GwpcaOptions test_options = options;
    test_options.simulation_count = 19;
    test_options.seed = i;
    p_values[i] = fit_gwpca(z, sites, test_options).stationarity->p_value;
  });
  for (const double level : {0.05, 0.25, 0.5}) {
    const double rejection_rate = static_cast<double>((p_values <= level + 1e-9).count()) / null_data.dataset_count;
    EXPECT_NEAR(rejection_rate, level, 3 * std::sqrt(level * (1 - level) / null_data.dataset_count));
  }
}

TEST(GwpcaStationarity, HasNominalLevelWithGivenBandwidth) {
  expect_nominal_level({.unit_count = 64, .dataset_count = 1000}, {.bandwidth = 25});
}

TEST(GwpcaStationarity, HasNominalLevelWithAutomaticBandwidth) {
  expect_nominal_level({.unit_count = 64, .dataset_count = 1000}, GwpcaOptions());
}

TEST(GwpcaStationarity, HasNominalLevelOnSkewedData) {
  expect_nominal_level({.unit_count = 48, .dataset_count = 400, .is_skewed = true},
                       {.window = {.kernel = Kernel::kGaussian}});
}

TEST(GwpcaStationarity, HasNominalLevelWithRobustFit) {
  expect_nominal_level({.unit_count = 200, .dataset_count = 200, .is_skewed = true},
                       {.bandwidth = 40, .is_robust = true});
}

TEST(GwpcaStationarity, ObservedStatisticIsStandardDeviationOfFirstEigenvalue) {
  const Sites sites = make_sites(SiteLayout::kUniform, 250);
  const GwpcaResult result =
      fit_gwpca(make_nonstationary_values(sites, 4), sites, {.bandwidth = 80, .simulation_count = 99});
  const StationarityResult& test = *result.stationarity;
  EXPECT_NEAR(test.observed_statistic, compute_standard_deviation(result.fits.eigenvalues.col(0)), 1e-12);
  EXPECT_EQ(test.evaluated_unit_count, 250);
  EXPECT_EQ(test.simulated_statistics.size(), 99);
  EXPECT_EQ(test.p_value, 0.01);
}

TEST(GwpcaStationarity, DetectsTrendWithCoarseWindows) {
  const Sites sites = make_sites(SiteLayout::kUniform, 5003);
  const RowMatrix z = make_nonstationary_values(sites, 3);
  for (const Kernel kernel : {Kernel::kBisquare, Kernel::kExponential}) {
    const GwpcaResult result = fit_gwpca(
        z, sites, {.window = {.kernel = kernel}, .bandwidth = 2000, .component_count = 1, .simulation_count = 19});
    const StationarityResult& test = *result.stationarity;
    EXPECT_TRUE(test.is_coarse);
    EXPECT_NEAR(test.observed_statistic / compute_standard_deviation(result.fits.eigenvalues.col(0)), 1, 0.05);
    EXPECT_EQ(test.p_value, 0.05);
  }
}

TEST(GwpcaStationarity, DetectsTrendWithAutomaticBandwidthOnLargeLayer) {
  const Sites sites = make_sites(SiteLayout::kUniform, 5003);
  const RowMatrix z = make_nonstationary_values(sites, 3);
  EXPECT_EQ(fit_gwpca(z, sites, {.simulation_count = 19}).stationarity->p_value, 0.05);
}

TEST(GwpcaStationarity, PValueIsOneIfAllWindowsAreIdentical) {
  const Sites sites = make_sites(SiteLayout::kUniform, 50);
  const GwpcaOptions options{
      .window = {.kernel = Kernel::kBoxcar}, .bandwidth = 50, .component_count = 1, .simulation_count = 19};
  EXPECT_EQ(fit_gwpca(make_nonstationary_values(sites, 3), sites, options).stationarity->p_value, 1);
}

}  // namespace
}  // namespace indicarta::testing
