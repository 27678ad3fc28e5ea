#include <algorithm>
#include <format>
#include <map>
#include <numbers>
#include <utility>

#include "core/gwpca/outliers.h"
#include "core/stats/scaling.h"
#include "tests/core/gwpca/oracle.h"

namespace indicarta::testing {
namespace {

constexpr Seed kCaseCount = 400;
constexpr int kSimulationCount = 3;

enum class SitePattern { kCollinear, kFewLocations, kRemotePair, kUniform, kPolar, kGraticule, kCount };
enum class ValuePattern { kDummy, kMostlyZero, kCopyOfFirst, kSkewed, kHuge, kNormal };

/// Projected sites are also scaled by a power of ten from 1e-6 to 1e9.
Sites make_degenerate_sites(Index site_count, Random& random) {
  const auto pattern = static_cast<SitePattern>(random.next_index(std::to_underlying(SitePattern::kCount)));
  Sites sites{.geographic = pattern == SitePattern::kPolar || pattern == SitePattern::kGraticule};
  const double scale = sites.geographic ? 1 : std::pow(10, random.next_index(16) - 6);
  for (Index i = 0; i < site_count; ++i) {
    Point point;
    point.x = random.next_uniform();
    point.y = random.next_uniform();
    if (pattern == SitePattern::kCollinear) {
      point = {static_cast<double>(i), 0};
    } else if (pattern == SitePattern::kFewLocations) {
      point.x = random.next_index(4);
      point.y = random.next_index(3);
    } else if (pattern == SitePattern::kRemotePair && i < 2) {
      point.x += 1e5;
    } else if (pattern == SitePattern::kPolar) {
      point = {360 * point.x - 180, std::min(90.0, 85 + 6 * point.y)};
    } else if (pattern == SitePattern::kGraticule) {
      point.x = 90.0 * (random.next_index(5) - 2);
      point.y = 45.0 * (random.next_index(5) - 2);
    }
    sites.points.push_back({point.x * scale, point.y * scale});
  }
  return sites;
}

/// The columns are centered, and none is constant.
RowMatrix make_degenerate_values(Index unit_count, Index variable_count, Random& random) {
  // Two of the seven draws give a normally distributed column.
  constexpr Index kDrawCount = 7;
  RowMatrix z = make_normal_matrix(unit_count, variable_count, random.next_bits());
  for (Index j = 0; j < variable_count; ++j) {
    auto column = z.col(j).array();
    const auto pattern = std::min(static_cast<ValuePattern>(random.next_index(kDrawCount)), ValuePattern::kNormal);
    if (pattern == ValuePattern::kDummy) column = (column > 0).cast<double>();
    if (pattern == ValuePattern::kMostlyZero) column = (column - 1.5).max(0);
    if (pattern == ValuePattern::kCopyOfFirst) column = z.col(0);
    if (pattern == ValuePattern::kSkewed) column = (4 * column).exp();
    if (pattern == ValuePattern::kHuge) column *= 1e7;
    column[0] += 1;
  }
  return z.rowwise() - z.colwise().mean();
}

struct RandomCase {
  Sites sites;
  RowMatrix z;
  GwpcaOptions options;
};

RandomCase make_random_case(Seed seed) {
  Random random(seed);
  const Index m = 2 + random.next_index(4);
  // A third of the cases have barely enough units.
  const Index n = m + 3 + random.next_index(seed % 3 == 0 ? 4 : 60);
  RandomCase test_case;
  test_case.sites = make_degenerate_sites(n, random);
  test_case.z = make_degenerate_values(n, m, random);
  GwpcaOptions& options = test_case.options;
  options.window.kernel = kKernels[random.next_index(std::ssize(kKernels))];
  options.window.is_adaptive = random.next_index(2) == 0;
  options.window.uses_correlation = random.next_index(2) == 0;
  options.component_count = 1 + random.next_index(m);
  options.is_robust = random.next_index(4) == 0;
  options.simulation_count = kSimulationCount;
  return test_case;
}

std::vector<int> list_inliers(Index unit_count, const std::vector<int>& outliers) {
  std::vector<int> inliers = make_index_range(unit_count);
  std::erase_if(inliers, [&](int unit) { return std::ranges::contains(outliers, unit); });
  return inliers;
}

/// Returns whether the window of `unit` contains m + 1 other `inliers` at the largest adaptive bandwidth.
bool has_valid_widest_window(const RandomCase& test_case, const std::vector<int>& inliers, int unit) {
  const Sites& sites = test_case.sites;
  // An outlier counts as its own first neighbor too, so its radius does not reach the farthest inlier.
  std::vector<double> distances;
  for (const int other : inliers) {
    if (other != unit) distances.push_back(sites.compute_distance(sites.points[unit], sites.points[other]));
  }
  std::ranges::sort(distances);
  const double radius = distances[inliers.size() - 2];
  const Kernel kernel = test_case.options.window.kernel;
  const bool is_zero_at_radius = kernel == Kernel::kBisquare || kernel == Kernel::kTricube;
  const double last_required_distance = distances[test_case.z.cols()];
  // This is a known limitation. Near the antipode, chords cannot resolve the tie tolerance, so find_min_bandwidth()
  // finds no boxcar radius for a window that needs an antipodal unit.
  const bool needs_antipode =
      sites.geographic && last_required_distance > (std::numbers::pi - 1e-6) * Sites::kEarthRadius;
  if (kernel == Kernel::kBoxcar && needs_antipode) return false;
  return radius > 0 && (!is_zero_at_radius || last_required_distance < radius * (1 - 1e-9));
}

/// Returns the error that the limits of GWPCA require for `test_case`, if any.
std::optional<GwpcaErrorCode> find_expected_error(const RandomCase& test_case) {
  const auto& [sites, z, options] = test_case;
  if (options.is_robust && z.rows() < 4 * (z.cols() + 1)) return GwpcaErrorCode::kTooFewUnitsForRobustFit;
  const std::vector<int> units = make_index_range(z.rows());
  const std::vector<int> inliers =
      options.is_robust ? gwpca::detect_local_outliers(z, sites, units, {}).inliers : units;
  const auto is_at_first_site = [&](int unit) { return sites.points[unit] == sites.points[inliers.front()]; };
  if (std::ranges::all_of(inliers, is_at_first_site)) return GwpcaErrorCode::kAllSitesCoincide;
  const auto has_valid_window = [&](int unit) { return has_valid_widest_window(test_case, inliers, unit); };
  if (options.window.is_adaptive && !std::ranges::all_of(units, has_valid_window)) {
    return GwpcaErrorCode::kTooManyTiedDistances;
  }
  return std::nullopt;
}

/// Calls `check_result` with the result of each random case that must not throw.
void check_valid_cases(const std::function<void(const RandomCase&, const GwpcaResult&)>& check_result) {
  for (Seed seed = 0; seed < kCaseCount; ++seed) {
    SCOPED_TRACE(std::format("seed {}", seed));
    const RandomCase test_case = make_random_case(seed);
    if (find_expected_error(test_case)) continue;
    ASSERT_NO_FATAL_FAILURE(check_result(test_case, fit_gwpca(test_case.z, test_case.sites, test_case.options)));
  }
}

/// Returns the values of the `inliers`, standardized again if there are outliers.
RowMatrix get_training_values(const RowMatrix& z, const std::vector<int>& inliers) {
  RowMatrix values = z(inliers, Eigen::placeholders::all);
  if (values.rows() == z.rows()) return values;
  for (Index j = 0; j < values.cols(); ++j) {
    const bool is_constant = values.col(j).minCoeff() == values.col(j).maxCoeff();
    values.col(j) = is_constant ? RowMatrix::Zero(values.rows(), 1) : compute_z_scores(values.col(j));
  }
  return values;
}

/// Returns the naive fit of the window with `weights`. Returns nothing if it is the correlation matrix of a variable
/// that is nearly constant in the window, because that is ill-conditioned.
std::optional<NaiveFit> try_fit_naively(const RowMatrix& z, const Vector& weights, bool uses_correlation) {
  const RowVector mean = weights.transpose().lazyProduct(z) / weights.sum();
  const RowVector variances = weights.transpose().lazyProduct((z.rowwise() - mean).cwiseAbs2()) / weights.sum();
  const RowVector squared_ranges = (z.colwise().maxCoeff() - z.colwise().minCoeff()).cwiseAbs2();
  const bool has_constant_variable =
      (variances.array() <= 1e-8 * squared_ranges.array() || squared_ranges.array() == 0).any();
  if (uses_correlation && has_constant_variable) return std::nullopt;
  return NaiveFit(z, weights, uses_correlation);
}

/// Returns the tolerance for eigenvalues up to `max_eigenvalue`. Distances between antipodes have only eight correct
/// digits, and a variance below 1e-12 of the squared values can be set to zero.
double get_eigenvalue_tolerance(double max_eigenvalue, const RowMatrix& z, bool uses_correlation) {
  return 1e-7 * max_eigenvalue + (uses_correlation ? 0 : 1e-11 * z.cwiseAbs2().maxCoeff());
}

TEST(GwpcaDegenerateInput, ThrowsExactlyWhenLimitsAreViolated) {
  std::map<std::optional<GwpcaErrorCode>, int> case_counts;
  for (Seed seed = 0; seed < kCaseCount; ++seed) {
    const RandomCase test_case = make_random_case(seed);
    const std::optional<GwpcaErrorCode> expected_code = find_expected_error(test_case);
    const auto error = capture_input_error([&] { (void)fit_gwpca(test_case.z, test_case.sites, test_case.options); });
    EXPECT_EQ(error.has_value(), expected_code.has_value()) << "seed " << seed;
    EXPECT_EQ(error.and_then(&InputError::get_code<GwpcaErrorCode>), expected_code) << "seed " << seed;
    ++case_counts[expected_code];
  }
  EXPECT_GT(case_counts[std::nullopt], 250);
  EXPECT_GT(case_counts[GwpcaErrorCode::kTooFewUnitsForRobustFit], 0);
  EXPECT_GT(case_counts[GwpcaErrorCode::kTooManyTiedDistances], 0);
}

TEST(GwpcaDegenerateInput, GivesFiniteResultsForAllUnits) {
  check_valid_cases([](const RandomCase& test_case, const GwpcaResult& result) {
    const LocalFits& fits = result.fits;
    ASSERT_EQ(result.unfitted_count, 0);
    ASSERT_TRUE(fits.scores.allFinite());
    ASSERT_TRUE(fits.cv_errors.allFinite());
    ASSERT_TRUE(result.setup.curve.errors.allFinite());
    ASSERT_TRUE(std::isfinite(result.stationarity->observed_statistic));
    ASSERT_TRUE((fits.eigenvalues.array() >= 0).all());
    ASSERT_TRUE((fits.effective_unit_counts.array() > 1 - 1e-9).all());
    ASSERT_TRUE((fits.effective_unit_counts.array() < test_case.z.rows() + 1e-9).all());
    ASSERT_TRUE((fits.winning_variables.col(0).array().isNaN() == (fits.variances.array() == 0)).all());
    if (test_case.options.window.uses_correlation) {
      ASSERT_LE(max_abs_difference(fits.variances, fits.variances.array().round().matrix()), 1e-3)
          << "The trace of a correlation matrix is the number of variables that are not constant.";
    }
  });
}

TEST(GwpcaDegenerateInput, EigenvaluesMatchNaiveFit) {
  Index window_count = 0;
  Index compared_count = 0;
  check_valid_cases([&](const RandomCase& test_case, const GwpcaResult& result) {
    const WindowOptions window = test_case.options.window;
    const std::vector<int> inliers = list_inliers(test_case.z.rows(), result.setup.outliers);
    const RowMatrix z = get_training_values(test_case.z, inliers);
    const Sites sites = select_sites(test_case.sites, inliers);
    window_count += std::ssize(inliers);
    for (const int unit : inliers) {
      const Vector weights = compute_naive_weights(sites, test_case.sites.points[unit], window, result.setup.bandwidth);
      const std::optional<NaiveFit> expected = try_fit_naively(z, weights, window.uses_correlation);
      if (!expected) continue;
      ++compared_count;
      const Vector expected_eigenvalues = expected->eigenvalues.head(result.setup.component_count);
      ASSERT_LE(max_abs_difference(result.fits.eigenvalues.row(unit).transpose(), expected_eigenvalues),
                get_eigenvalue_tolerance(expected_eigenvalues[0], z, window.uses_correlation))
          << "unit " << unit;
      ASSERT_NEAR(result.fits.effective_unit_counts[unit] / expected->effective_unit_count, 1, 1e-7) << "unit " << unit;
    }
  });
  EXPECT_GT(compared_count, 0.8 * window_count);
}

TEST(GwpcaDegenerateInput, ObservedStatisticMatchesNaiveFit) {
  int compared_count = 0;
  check_valid_cases([&](const RandomCase& test_case, const GwpcaResult& result) {
    const auto& [sites, z, options] = test_case;
    // A robust test excludes other outliers than the fit, and does not return them.
    if (options.is_robust) return;
    Vector first_eigenvalues(z.rows());
    for (Index i = 0; i < z.rows(); ++i) {
      const Vector weights =
          compute_naive_weights(sites, sites.points[i], options.window, result.stationarity->bandwidth);
      const std::optional<NaiveFit> expected = try_fit_naively(z, weights, options.window.uses_correlation);
      if (!expected) return;
      first_eigenvalues[i] = expected->eigenvalues[0];
    }
    ++compared_count;
    ASSERT_NEAR(result.stationarity->observed_statistic, compute_standard_deviation(first_eigenvalues),
                get_eigenvalue_tolerance(first_eigenvalues.maxCoeff(), z, options.window.uses_correlation));
  });
  EXPECT_GT(compared_count, 200);
}

TEST(GwpcaDegenerateInput, PValueIsRankOfObservedStatistic) {
  check_valid_cases([](const RandomCase& test_case, const GwpcaResult& result) {
    const StationarityResult& test = *result.stationarity;
    ASSERT_EQ(std::ssize(test.simulated_statistics), kSimulationCount);
    const auto compute_p_value = [&](double threshold) {
      const auto is_extreme = [&](double statistic) { return statistic >= threshold; };
      return (1.0 + std::ranges::count_if(test.simulated_statistics, is_extreme)) / (kSimulationCount + 1);
    };
    // A statistic that is below the observed one only by rounding may count as tied. A robust test can be on the scale
    // of z or of z-scores.
    const RowMatrix& z = test_case.z;
    const double total_variance = test_case.options.window.uses_correlation ? 0 : z.squaredNorm() / z.rows();
    const double tolerance = 1e-10 * std::max<double>(total_variance, z.cols());
    ASSERT_GE(test.p_value, compute_p_value(test.observed_statistic));
    ASSERT_LE(test.p_value, compute_p_value(test.observed_statistic - tolerance));
  });
}

}  // namespace
}  // namespace indicarta::testing
