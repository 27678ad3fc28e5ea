#include "tests/core/gwpca/oracle.h"

#include <format>
#include <numbers>
#include <utility>

#include "core/stats/symmetric_eigen.h"

namespace indicarta::testing {
namespace {

/// `trend` is 1 for a west-to-east trend, and 0 for none.
RowMatrix make_factor_values(const Sites& sites, Index variable_count, double trend, Seed seed) {
  RowMatrix z = make_normal_matrix(sites.size(), variable_count, seed);
  const Box bounds = compute_bounds(sites.points);
  Random random(seed, 78);
  for (Index i = 0; i < z.rows(); ++i) {
    const double easting = trend * (sites.points[i].x - bounds.low.x) / bounds.get_width();
    const double factor = random.next_normal() * (1.5 + 2 * easting);
    for (Index j = 0; j < variable_count; ++j) {
      z(i, j) = z(i, j) / (1 + 0.3 * j) + factor * std::cos(easting * j) + easting * j;
    }
  }
  return z;
}

double evaluate_kernel(Kernel kernel, double u) {
  switch (kernel) {
    case Kernel::kGaussian:
      return std::exp(-u * u / 2);
    case Kernel::kExponential:
      return std::exp(-u);
    case Kernel::kBisquare:
      return u < 1 ? std::pow(1 - u * u, 2) : 0;
    case Kernel::kTricube:
      return u < 1 ? std::pow(1 - u * u * u, 3) : 0;
    case Kernel::kBoxcar:
      return u <= 1 + 1e-9 ? 1 : 0;
  }
  std::unreachable();
}

}  // namespace

Sites make_sites(SiteLayout layout, Index site_count, Seed seed) {
  Random random(seed, 77);
  Sites sites{.geographic = layout == SiteLayout::kGlobe || layout == SiteLayout::kAntimeridian};
  const auto lattice_side = static_cast<Index>(std::ceil(std::sqrt(site_count)));
  for (Index i = 0; i < site_count; ++i) {
    const double u = random.next_uniform();
    const double v = random.next_uniform();
    Point point = {4e6 + 1e5 * u, 3e6 + 1e5 * v};
    if (layout == SiteLayout::kClustered && i % 10 > 0) {
      point.x = 4.02e6 + 3e4 * (i % 3) + 300 * random.next_normal();
      point.y = 3.03e6 + 2e4 * (i % 2) + 300 * random.next_normal();
    } else if (layout == SiteLayout::kLattice) {
      const Index row = i / lattice_side;
      const Index column = i % lattice_side;
      point = {4e6 + 1e5 / lattice_side * column, 3e6 + 1e5 / lattice_side * row};
    } else if (layout == SiteLayout::kCoincident && i % 3 > 0) {
      point = sites.points.back();
    } else if (layout == SiteLayout::kGlobe) {
      point = {360 * u - 180, std::asin(2 * v - 1) * 180 / std::numbers::pi};
    } else if (layout == SiteLayout::kAntimeridian) {
      point = {std::remainder(179 + 2 * u, 360), 60 + v};
    }
    sites.points.push_back(point);
  }
  return sites;
}

double get_layout_width(SiteLayout layout) { return layout == SiteLayout::kGlobe ? 2e7 : 1e5; }

std::string describe_case(SiteLayout layout, WindowOptions window) {
  return std::format("layout {}, kernel {}, is_adaptive {}, uses_correlation {}", std::to_underlying(layout),
                     std::to_underlying(window.kernel), window.is_adaptive, window.uses_correlation);
}

RowMatrix make_stationary_values(const Sites& sites, Index variable_count, Seed seed) {
  return make_factor_values(sites, variable_count, /*trend=*/0, seed);
}

RowMatrix make_nonstationary_values(const Sites& sites, Index variable_count, Seed seed) {
  return make_factor_values(sites, variable_count, /*trend=*/1, seed);
}

Sites select_sites(const Sites& sites, const std::vector<int>& units) {
  Sites selected{.geographic = sites.geographic};
  for (const int unit : units) selected.points.push_back(sites.points[unit]);
  return selected;
}

Vector compute_naive_weights(const Sites& sites, Point center, WindowOptions window, double bandwidth) {
  std::vector<double> distances(sites.size());
  for (Index i = 0; i < sites.size(); ++i) distances[i] = sites.compute_distance(center, sites.points[i]);
  double radius = bandwidth;
  if (window.is_adaptive) {
    std::vector<double> ranked_distances = distances;
    const auto nth_distance = ranked_distances.begin() + static_cast<Index>(bandwidth) - 1;
    std::ranges::nth_element(ranked_distances, nth_distance);
    radius = *nth_distance;
  }
  return Vector::NullaryExpr(sites.size(),
                             [&](Index i) { return evaluate_kernel(window.kernel, distances[i] / radius); });
}

NaiveFit::NaiveFit(const RowMatrix& z, const Vector& weights, bool uses_correlation)
    : mean(weights.transpose().lazyProduct(z) / weights.sum()),
      scale(RowVector::Ones(z.cols())),
      effective_unit_count(weights.sum() * weights.sum() / weights.squaredNorm()) {
  const Matrix weighted_deviations = weights.cwiseSqrt().asDiagonal() * (z.rowwise() - mean);
  const Matrix covariance = weighted_deviations.transpose().lazyProduct(weighted_deviations) / weights.sum();
  if (uses_correlation) scale = covariance.diagonal().cwiseSqrt();
  const EigenPairs eigenpairs = compute_eigenpairs(covariance.cwiseQuotient(scale.transpose().lazyProduct(scale)));
  eigenvalues = eigenpairs.values;
  loadings = eigenpairs.vectors;
}

RowVector NaiveFit::compute_scores(const RowVector& values) const {
  return (values - mean).cwiseQuotient(scale).lazyProduct(loadings);
}

double NaiveFit::compute_residual(const RowVector& values, Index component_count) const {
  const RowVector projection =
      compute_scores(values).head(component_count).lazyProduct(loadings.leftCols(component_count).transpose());
  return (values - mean - projection.cwiseProduct(scale)).squaredNorm();
}

double compute_naive_cv_error(const RowMatrix& z, const Sites& sites, Index unit, WindowOptions window,
                              double bandwidth, Index component_count) {
  Vector weights = compute_naive_weights(sites, sites.points[unit], window, bandwidth);
  weights[unit] = 0;
  return NaiveFit(z, weights, window.uses_correlation).compute_residual(z.row(unit), component_count);
}

void expect_matches_naive_fits(const GwpcaResult& result, const RowMatrix& z, const Sites& sites, WindowOptions window,
                               Index stride, double tolerance) {
  const LocalFits& fits = result.fits;
  const Index q = result.setup.component_count;
  const double bandwidth = result.setup.bandwidth;
  for (Index i = 0; i < z.rows(); i += stride) {
    SCOPED_TRACE(std::format("unit {}", i));
    NaiveFit expected(z, compute_naive_weights(sites, sites.points[i], window, bandwidth), window.uses_correlation);
    const double scale = expected.eigenvalues[0];
    ASSERT_LE(max_abs_difference(fits.eigenvalues.row(i).transpose(), expected.eigenvalues.head(q)), tolerance * scale);
    ASSERT_NEAR(fits.compute_share(0, q)[i], expected.eigenvalues.head(q).sum() / expected.eigenvalues.sum(),
                tolerance);
    ASSERT_NEAR(fits.effective_unit_counts[i] / expected.effective_unit_count, 1, 1e3 * tolerance);

    // Eigenvectors are less well conditioned than eigenvalues.
    align_loadings(expected.loadings, result.setup.global_pca.loadings);
    for (Index j = 0; j < 2; ++j) {
      const Vector loadings = expected.loadings.col(j);
      const auto winner = static_cast<Index>(fits.winning_variables(i, j));
      ASSERT_LE(max_abs_difference(fits.loadings[j].row(i).transpose(), loadings), 100 * tolerance);
      ASSERT_NEAR(std::abs(loadings[winner]), loadings.cwiseAbs().maxCoeff(), 1e-9);
    }
    ASSERT_LE(max_abs_difference(fits.scores.row(i), expected.compute_scores(z.row(i)).head(q)),
              100 * tolerance * std::sqrt(scale));
    const double expected_error = compute_naive_cv_error(z, sites, i, window, bandwidth, q);
    ASSERT_NEAR(fits.cv_errors[i], expected_error, 1e3 * tolerance * (scale + expected_error));
  }
}

double compute_standard_deviation(const Vector& values) {
  return std::sqrt((values.array() - values.mean()).square().sum() / static_cast<double>(values.size() - 1));
}

}  // namespace indicarta::testing
