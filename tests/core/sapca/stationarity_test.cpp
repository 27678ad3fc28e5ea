#include "core/sapca/stationarity/stationarity_test.h"

#include <Eigen/Cholesky>
#include <gmock/gmock.h>

#include "core/neighbors/knn.h"
#include "core/sapca/stationarity/spatial_blocks.h"
#include "core/stats/distributions.h"
#include "core/stats/scaling.h"
#include "tests/core/sapca/fixtures.h"

namespace indicarta::testing {
namespace {

using Eigen::ArrayXXd;
using ::testing::ElementsAre;
using enum StationarityOutcome;

struct Problem {
  RowMatrix z;
  Graph graph;
  Sites sites;

  [[nodiscard]] StationarityTest run_test(int thread_count = 1) const {
    return test_loading_stationarity(z, graph, sites, Execution(thread_count));
  }
};

/// Returns horizontal regimes on a square grid with jittered sites.
Problem make_problem(int side, int regime_count, Seed seed, int variable_count = 8) {
  RegimeProblem planted = make_planted_problem({.column_count = side,
                                                .row_count = side,
                                                .regime_count = regime_count,
                                                .variable_count = variable_count,
                                                .seed = seed});
  Sites sites;
  Random random(seed, 3);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x)
      sites.points.push_back({x + random.next_uniform() / 2, y + random.next_uniform() / 2});
  }
  return {.z = std::move(planted.z), .graph = std::move(planted.graph), .sites = std::move(sites)};
}

/// Replaces the share `area_share` of the variance of the first `variable_count` variables by one value for each
/// square of `area_side` × `area_side` cells.
void add_area_effects(Problem& problem, int area_side, double area_share, Index variable_count) {
  const RowMatrix original = problem.z;
  for (Index i = 0; i < original.rows(); ++i) {
    const auto [x, y] = problem.sites.points[i];
    const Index area = static_cast<Index>(y) / area_side * (original.rows() / 20) + static_cast<Index>(x) / area_side;
    const RowVector mixture =
        std::sqrt(1 - area_share) * original.row(i) + std::sqrt(area_share) * original.row(area % original.rows());
    problem.z.row(i).head(variable_count) = mixture.head(variable_count);
  }
}

// The following functions compute docs/sapca-test.md's definition with n × n matrices and no eigenvectors.

Matrix compute_dense_normal_scores(const Matrix& z) {
  const auto compute_score = [&](Index i, Index j) {
    return compute_normal_quantile((z.col(j).array() <= z(i, j)).cast<double>().sum() / (z.rows() + 1.0));
  };
  return compute_z_scores(Matrix::NullaryExpr(z.rows(), z.cols(), compute_score));
}

/// Returns the Euclidean and the regularized Mahalanobis inner products of the standardized rows of `values`.
std::pair<Matrix, Matrix> compute_inner_products(const Matrix& values) {
  Matrix scaled = values.rowwise() - values.colwise().mean();
  scaled.colwise().normalize();
  const double ridge = 0.1 * std::max(1.0, std::pow(values.cols(), 2) / values.rows());
  const Matrix covariance = scaled.transpose() * scaled + ridge * Matrix::Identity(values.cols(), values.cols());
  return {scaled * scaled.transpose(), scaled * Matrix(covariance.llt().solve(scaled.transpose()))};
}

Matrix compute_dense_lag_weights(const Matrix& scores, const ArrayXXd& links) {
  const Index n = links.rows();
  const ArrayXXd products = compute_inner_products(scores).second;
  const Eigen::ArrayXd squared_norms = products.matrix().diagonal();
  const ArrayXXd distances =
      (((-2 * products).colwise() + squared_norms).rowwise() + squared_norms.transpose()).abs().sqrt();
  ArrayXXd control_distances = distances;
  Seed link = 0;
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) {
      if (links(i, j) > 0) control_distances(i, j) = distances(i, (i + 1 + mix_splitmix64(link++) % (n - 1)) % n);
    }
  }
  const auto compute_mean = [&](const ArrayXXd& values) { return (links * values).sum() / links.sum(); };
  const auto compute_dispersion = [&](const ArrayXXd& values) {
    return compute_mean(values.square()) / std::pow(compute_mean(values), 2) - 1;
  };
  const double ratio = compute_dispersion(distances) / compute_dispersion(control_distances);
  const double exponent = std::clamp((ratio - 1.35) / 0.35, 0.0, 1.0);
  const ArrayXXd weights = links * (distances.square() + 0.01 * compute_mean(distances.square())).pow(-exponent);
  return weights.colwise() / weights.rowwise().sum();
}

Matrix compute_dense_residuals(const Matrix& scores, const Matrix& lag_weights) {
  const Matrix lags = lag_weights * scores;
  const Matrix residuals = scores - lags * lags.cwiseProduct(scores).sum() / lags.squaredNorm();
  Matrix gram_matrix = lags.transpose() * lags;
  gram_matrix.diagonal().array() += lags.squaredNorm() / static_cast<double>(lags.rows());
  return residuals - lags * Matrix(gram_matrix.llt().solve(lags.transpose() * residuals));
}

/// Returns the residuals of the least-squares fit of `values`(a, b) = x(a) + x(b) to the pairs for which `mask` is 1.
ArrayXXd center_pairs(const ArrayXXd& values, const ArrayXXd& mask) {
  Matrix normal_matrix = mask;
  normal_matrix.diagonal() += mask.rowwise().sum().matrix();
  const Eigen::ArrayXd effects = Matrix(normal_matrix.llt().solve(Matrix((values * mask).rowwise().sum())));
  return mask * ((values.colwise() - effects).rowwise() - effects.transpose());
}

/// `averages` has one row for each block, which averages its units.
ArrayXXd compute_dense_pair_weights(const Problem& problem, const Matrix& averages, const ArrayXXd& links,
                                    bool is_filtered) {
  const Index count = averages.rows();
  const auto n = static_cast<double>(problem.z.rows());
  Matrix points(problem.z.rows(), 2);
  for (Index i = 0; i < points.rows(); ++i) points.row(i) << problem.sites.points[i].x, problem.sites.points[i].y;
  const Matrix centers = averages * points;
  const Eigen::ArrayXd sizes = (averages.array() > 0).cast<double>().rowwise().sum();
  ArrayXXd ranks(count, count);
  for (Index a = 0; a < count; ++a) {
    const Eigen::ArrayXd distances = (centers.rowwise() - centers.row(a)).rowwise().norm();
    for (Index b = 0; b < count; ++b) ranks(a, b) = (distances < distances(b)).select(sizes, 0).sum();
  }
  ranks = ArrayXXd(ranks + ranks.transpose()) / 2;
  const double share = std::clamp(0.15 * std::sqrt(problem.z.cols() / 10.0), 0.15, 0.3);
  const double range = is_filtered ? std::min(share * n, 150.0) : 0;
  const Matrix neighborhoods = links.matrix() * averages.transpose() + averages.transpose();
  const ArrayXXd shared = static_cast<double>(is_filtered) * neighborhoods.transpose() * neighborhoods;
  const ArrayXXd mask =
      (ranks > range && (shared == 0 || ranks > std::max(2 * range, 16 * sizes.mean()))).cast<double>();
  ArrayXXd weights = ArrayXXd::Zero(count, count);
  for (int scale = 0; scale < 4; ++scale) {
    const double bandwidth = 0.7 * n / std::pow(4, scale);
    if (scale > 0 && bandwidth < std::max({24.0, (is_filtered ? 24 : 8) * sizes.mean(), 4 * range})) break;
    weights += center_pairs((1 - ranks / bandwidth).max(0).square(), mask).matrix().normalized().array();
  }
  return weights;
}

double compute_dense_z(const Problem& problem, bool is_filtered) {
  const Index n = problem.z.rows();
  const sapca::SpatialBlocks blocks =
      sapca::build_spatial_blocks(problem.sites, is_filtered ? std::min<Index>(n / 75, 8) : 1);
  const Index count = blocks.get_block_count();
  Matrix averages = Matrix::Zero(count, n);
  for (Index block = 0; block < count; ++block) {
    for (const int unit : blocks.get_units(block)) averages(block, unit) = 1.0 / blocks.get_units(block).size();
  }
  const ArrayXXd links = ArrayXXd::NullaryExpr(n, n, [&](Index i, Index j) { return problem.graph.has_link(i, j); });
  const ArrayXXd weights = compute_dense_pair_weights(problem, averages, links, is_filtered);
  double min_z = std::numeric_limits<double>::infinity();
  for (Matrix values : {Matrix(compute_z_scores(problem.z)), compute_dense_normal_scores(problem.z)}) {
    if (is_filtered) values = compute_dense_residuals(values, compute_dense_lag_weights(values, links));
    if (is_filtered && n >= 600) values -= averages.cwiseSign().transpose() * Matrix(averages * values);
    const auto [euclidean, mahalanobis] = compute_inner_products(values);
    const Matrix scaled_averages = averages * mahalanobis.diagonal().cwiseInverse().asDiagonal();
    const Matrix similarities =
        scaled_averages * Matrix(euclidean.cwiseProduct(mahalanobis)) * scaled_averages.transpose();
    const Matrix terms = weights * center_pairs(similarities, 1 - Matrix::Identity(count, count).array());
    const double variance = 2 * terms.squaredNorm();
    const double df = 8 * std::pow(variance, 3) / std::pow(8 * Matrix(terms * terms).cwiseProduct(terms).sum(), 2);
    const double chi_square = df + terms.sum() * std::sqrt(2 * df / variance);
    min_z = std::min(min_z, (std::cbrt(chi_square / df) - 1 + 2 / (9 * df)) / std::sqrt(2 / (9 * df)));
  }
  return min_z;
}

TEST(LoadingStationarity, MatchesDenseDefinitionWithoutAutocorrelation) {
  // The first has blocks of unequal sizes and two kernels, and the second has more variables than one panel.
  for (const Problem& problem : {make_problem(17, 2, 1), make_problem(9, 3, 2, 70)}) {
    EXPECT_NEAR(problem.run_test().z, compute_dense_z(problem, false), 1e-6);
  }
}

TEST(LoadingStationarity, MatchesDenseDefinitionWithAutocorrelation) {
  for (const auto& [side, area_share] : {std::pair(11, 0.4), {12, 0.7}, {25, 0.9}}) {
    Problem problem = make_problem(side, 2, side, side == 11 ? 16 : 8);
    add_area_effects(problem, 3, area_share, 8);
    if (side == 12) problem.graph = build_knn_graph(problem.sites, 5);
    EXPECT_NEAR(problem.run_test().z, compute_dense_z(problem, true), 1e-6) << side;
  }
}

TEST(LoadingStationarity, BlocksAreBalancedCompactPartition) {
  const Sites sites = make_problem(45, 1, 1).sites;
  const sapca::SpatialBlocks blocks = sapca::build_spatial_blocks(sites, 1);
  EXPECT_THAT(blocks.units, ::testing::WhenSorted(make_index_range(sites.size())));
  for (Index block = 0; block < blocks.get_block_count(); ++block) {
    const auto units = blocks.get_units(block);
    EXPECT_THAT(units.size(), ::testing::AnyOf(8, 9));
    for (const int unit : units) EXPECT_LT(sites.compute_distance(sites.points[unit], sites.points[units[0]]), 7);
  }
}

TEST(LoadingStationarity, PValueIsCalibratedAndDeterminesOutcome) {
  int small_count = 0;
  int lower_half_count = 0;
  for (Seed seed = 1; seed <= 100; ++seed) {
    const StationarityTest test = make_problem(8, 1, seed).run_test();
    EXPECT_EQ(test.outcome, test.p_value <= test.significance_level ? kNonstationary : kStationary);
    small_count += test.p_value <= 0.05 ? 1 : 0;
    lower_half_count += test.p_value <= 0.5 ? 1 : 0;
  }
  EXPECT_LE(small_count, 10);
  EXPECT_THAT(lower_half_count, ::testing::AllOf(::testing::Ge(25), ::testing::Le(60)));
}

TEST(LoadingStationarity, RarelyRejectsStrongAreaEffects) {
  int rejection_count = 0;
  for (Seed seed = 1; seed <= 25; ++seed) {
    Problem problem = make_problem(12, 1, seed);
    add_area_effects(problem, 4, 0.85, 8);
    rejection_count += problem.run_test().outcome == kStationary ? 0 : 1;
  }
  EXPECT_LE(rejection_count, 2);
}

TEST(LoadingStationarity, DistinguishesRegimesOnIrregularInput) {
  using Modifier = std::function<void(Problem&)>;
  const std::vector<std::pair<std::string, Modifier>> modifiers = {
      {"no links", [](Problem& p) { p.graph = build_symmetric_graph(p.z.rows(), {}); }},
      {"one-way links", [](Problem& p) { p.graph = build_knn_graph(p.sites, 3); }},
      {"hub and disconnected parts",
       [](Problem& p) {
         std::vector<std::pair<int, int>> pairs;
         for (int unit = 1; unit < p.z.rows(); ++unit) {
           if (unit < 200) pairs.emplace_back(0, unit);
           for (const int neighbor : p.graph.get_neighbors(unit)) {
             if ((unit < 200) == (neighbor < 200)) pairs.emplace_back(unit, neighbor);
           }
         }
         p.graph = build_symmetric_graph(p.z.rows(), pairs);
       }},
      {"coincident sites",
       [](Problem& p) {
         for (Point& site : p.sites.points) site = {std::floor(site.x / 2), std::floor(site.y / 2)};
       }},
      {"antimeridian",
       [](Problem& p) {
         p.sites.geographic = true;
         for (Point& site : p.sites.points) site = {std::remainder(site.y + 168, 360), site.x};
       }},
      {"collinear", [](Problem& p) { p.z.col(0) = p.z.col(1) - p.z.col(2); }},
      {"constant", [](Problem& p) { p.z.col(0).setConstant(0.1); }},
      {"binary", [](Problem& p) { p.z = (p.z.array() > 0.5).cast<double>(); }}};
  for (const auto& [name, modify] : modifiers) {
    for (const int regime_count : {1, 2}) {
      Problem problem = make_problem(25, regime_count, 5);
      add_area_effects(problem, 2, 0.3, 8);
      modify(problem);
      EXPECT_EQ(problem.run_test().outcome, regime_count == 1 ? kStationary : kNonstationary) << name;
    }
  }
}

TEST(LoadingStationarity, IsIndependentOfThreadCount) {
  Problem problem = make_problem(100, 3, 1, 5);
  add_area_effects(problem, 5, 0.8, 5);
  EXPECT_EQ(problem.run_test(1).z, problem.run_test(3).z);
}

TEST(LoadingStationarity, ExcludesReplicatedVariables) {
  // With a side of 6 there are four areas, so that random controls have replicates too.
  for (const int area_side : {2, 6}) {
    Problem problem = make_problem(12, 2, 1);
    add_area_effects(problem, area_side, 1, 2);
    const StationarityTest test = problem.run_test();
    EXPECT_THAT(test.replicated_variables, ElementsAre(0, 1));
    problem.z = RowMatrix(problem.z.rightCols(6));
    EXPECT_EQ(test.z, problem.run_test().z);
  }
}

TEST(LoadingStationarity, ThrowsOnNonFiniteValue) {
  Problem problem = make_problem(8, 1, 1);
  problem.z(3, 2) = kMissing;
  EXPECT_THROW(std::ignore = problem.run_test(), std::invalid_argument);
}

TEST(LoadingStationarity, ReportsUntestableLayers) {
  Problem replicated = make_problem(12, 2, 1);
  add_area_effects(replicated, 3, 1, 7);
  Problem coincident = make_problem(12, 2, 1);
  std::ranges::fill(coincident.sites.points, Point{0.1, 0.7});
  for (const auto& [problem, expected] :
       {std::pair(replicated, kReplicatedValues), {coincident, kTooFewUnits}, {make_problem(6, 2, 1), kTooFewUnits}}) {
    const StationarityTest test = problem.run_test();
    EXPECT_EQ(test.outcome, expected);
    EXPECT_TRUE(std::isnan(test.z) && std::isnan(test.p_value));
  }
}

}  // namespace
}  // namespace indicarta::testing
