#include <format>
#include <numbers>
#include <utility>

#include "core/gwpca/gwpca_grid.h"
#include "core/stats/scaling.h"
#include "tests/core/gwpca/oracle.h"

namespace indicarta::testing {
namespace {

/// Returns the angle in degrees between the first components of two fits, at each unit.
Eigen::ArrayXd compute_first_component_angles(const GwpcaResult& left, const GwpcaResult& right) {
  const Eigen::ArrayXd cosines = left.fits.loadings[0].cwiseProduct(right.fits.loadings[0]).rowwise().sum();
  return cosines.abs().min(1).acos() * 180 / std::numbers::pi;
}

double compute_first_eigenvalue_ratio(const GwpcaResult& numerator, const GwpcaResult& denominator) {
  return numerator.fits.eigenvalues.col(0).mean() / denominator.fits.eigenvalues.col(0).mean();
}

enum class Contamination { kScattered, kTightCluster, kOneVariable, kMixedMagnitudes };

/// Returns `values` with every tenth unit turned into an outlier.
RowMatrix contaminate_values(RowMatrix values, Contamination kind, Seed seed) {
  Random random(seed, 5);
  for (Index i = 0; i < values.rows(); i += 10) {
    for (Index j = 0; j < values.cols(); ++j) {
      double& value = values(i, j);
      if (kind == Contamination::kScattered) value = 20 * random.next_normal();
      if (kind == Contamination::kTightCluster) value = (j % 2 == 0 ? 10 : -10) + 0.1 * random.next_normal();
      if (kind == Contamination::kOneVariable && j == 2) value += 60;
      if (kind == Contamination::kMixedMagnitudes) value += random.next_normal() * std::pow(10, 1.5 + i % 7);
    }
  }
  return values;
}

void expect_resists_contamination(Contamination kind, bool is_standardized, Seed seed) {
  SCOPED_TRACE(
      std::format("contamination {}, is_standardized {}, seed {}", std::to_underlying(kind), is_standardized, seed));
  const Sites sites = make_sites(SiteLayout::kUniform, 400, seed);
  const auto fit_values = [&](const RowMatrix& values, bool is_robust) {
    const RowMatrix z = fit_scaling(values, is_standardized).scale_values(values);
    return fit_gwpca(
        z, sites, {.bandwidth = 120, .component_count = 2, .is_robust = is_robust, .is_standardized = is_standardized});
  };
  const RowMatrix clean_values = make_nonstationary_values(sites, 6, seed);
  const RowMatrix contaminated_values = contaminate_values(clean_values, kind, seed);
  const GwpcaResult clean_fit = fit_values(clean_values, /*is_robust=*/false);
  const GwpcaResult contaminated_fit = fit_values(contaminated_values, /*is_robust=*/false);
  const GwpcaResult robust_fit = fit_values(contaminated_values, /*is_robust=*/true);
  EXPECT_LT(compute_first_component_angles(robust_fit, clean_fit).maxCoeff(), 20);
  EXPECT_GT(compute_first_component_angles(contaminated_fit, clean_fit).maxCoeff(), 20);
  EXPECT_NEAR(compute_first_eigenvalue_ratio(robust_fit, clean_fit), 1, 0.1);
  EXPECT_NEAR(std::ssize(robust_fit.setup.outliers), 41, 3);
  EXPECT_TRUE(robust_fit.fits.scores.allFinite());
}

TEST(GwpcaRobustFit, RecoversFirstComponentWithTenPercentOutliers) {
  for (const Contamination kind : {Contamination::kScattered, Contamination::kTightCluster, Contamination::kOneVariable,
                                   Contamination::kMixedMagnitudes}) {
    for (const bool is_standardized : {true, false}) {
      for (Seed seed = 1; seed <= 3; ++seed) expect_resists_contamination(kind, is_standardized, seed);
    }
  }
}

TEST(GwpcaRobustFit, MatchesOrdinaryFitOnCleanData) {
  const Sites sites = make_sites(SiteLayout::kUniform, 2000);
  for (const Index variable_count : {2, 6, 20}) {
    const RowMatrix z = compute_z_scores(make_nonstationary_values(sites, variable_count));
    const GwpcaResult ordinary_fit = fit_gwpca(z, sites, {.bandwidth = 200});
    const GwpcaResult robust_fit = fit_gwpca(z, sites, {.bandwidth = 200, .is_robust = true});
    EXPECT_LE(robust_fit.setup.outliers.size(), 12);
    EXPECT_LT(compute_first_component_angles(robust_fit, ordinary_fit).mean(), 2);
    EXPECT_NEAR(compute_first_eigenvalue_ratio(robust_fit, ordinary_fit), 1, 0.02);
  }
}

TEST(GwpcaRobustFit, FlagsSameOutliersWhenVariableIsNegated) {
  constexpr GwpcaOptions kOptions{.bandwidth = 60, .component_count = 1, .is_robust = true};
  for (Seed seed = 1; seed <= 10; ++seed) {
    const Sites sites = make_sites(SiteLayout::kUniform, 101, seed);
    RowMatrix values = make_stationary_values(sites, 3, seed);
    // The median of this variable is the last of its 51 zeros, so a center above the median would miss their tie.
    for (Index i = 0; i < values.rows(); ++i) values(i, 0) = i % 2 == 0 ? 0 : std::exp(values(i, 0));
    const GwpcaResult fit = fit_gwpca(compute_z_scores(values), sites, kOptions);
    values.col(0) *= -1;
    EXPECT_EQ(fit_gwpca(compute_z_scores(values), sites, kOptions).setup.outliers, fit.setup.outliers) << seed;
  }
}

TEST(GwpcaRobustFit, FlagsFewUnitsWithRegionalShiftDummyAndCollinearity) {
  const Sites sites = make_sites(SiteLayout::kUniform, 1000);
  RowMatrix z = make_stationary_values(sites, 5);
  for (Index i = 0; i < z.rows(); ++i) {
    if (sites.points[i].x < 4.03e6) z(i, 0) += 15;
    z(i, 3) = i % 10 == 0 ? 1 : 0;
    z(i, 4) = -z(i, 1) - z(i, 2);
  }
  const GwpcaResult result = fit_gwpca(compute_z_scores(z), sites, {.bandwidth = 100, .is_robust = true});
  EXPECT_LE(result.setup.outliers.size(), 30);
}

TEST(GwpcaRobustFit, GridEqualsOrdinaryGridOfInliers) {
  constexpr double kMinEffectiveCount = 5;
  const Sites sites = make_sites(SiteLayout::kUniform, 300);
  const RowMatrix z =
      compute_z_scores(contaminate_values(make_nonstationary_values(sites, 4), Contamination::kTightCluster, 1));
  const CellGrid grid = make_covering_grid(compute_bounds(sites.points), 2e4);
  const GwpcaGridResult robust_fit = fit_gwpca_grid(z, sites, grid, kMinEffectiveCount, {.is_robust = true});

  std::vector<int> inliers = make_index_range(z.rows());
  std::erase_if(inliers, [&](int unit) { return std::ranges::binary_search(robust_fit.setup.outliers, unit); });
  const RowMatrix inlier_z = compute_z_scores(z(inliers, Eigen::placeholders::all));
  const GwpcaGridResult inlier_fit =
      fit_gwpca_grid(inlier_z, select_sites(sites, inliers), grid, kMinEffectiveCount, GwpcaOptions());
  EXPECT_EQ(robust_fit.setup.bandwidth, inlier_fit.setup.bandwidth);
  EXPECT_LE(max_abs_difference(robust_fit.fits.loadings[0], inlier_fit.fits.loadings[0]), 1e-10);
}

}  // namespace
}  // namespace indicarta::testing
