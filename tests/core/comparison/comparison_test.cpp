#include "core/comparison/comparison.h"

#include <Eigen/SVD>
#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/sapca/validation/fold_splits.h"
#include "core/stats/scaling.h"
#include "tests/core/sapca/fixtures.h"
#include "tests/support/input_errors.h"

namespace indicarta::testing {
namespace {

constexpr int kColumnCount = 10;
constexpr int kRowCount = 9;
constexpr int kUnitCount = kColumnCount * kRowCount;
constexpr int kComponentCount = 2;
constexpr int kBandwidth = 30;
constexpr ComparisonOptions kOptions{.group_count = 2, .component_count = kComponentCount, .bandwidth = kBandwidth};

ComparisonResult compare_on_grid(const RowMatrix& z, const ComparisonOptions& options,
                                 const Execution& execution = {}) {
  const int row_count = static_cast<int>(z.rows()) / kColumnCount;
  return compare_methods(z, make_grid_graph(kColumnCount, row_count), make_grid_sites(kColumnCount, row_count), options,
                         execution);
}

/// A weighted PCA that shares no code with the product.
struct ReferencePca {
  ReferencePca(const RowMatrix& z, const Vector& weights) : mean(weights.transpose() * z / weights.sum()) {
    const Matrix centered = z.rowwise() - mean;
    const Matrix covariance = centered.transpose() * weights.asDiagonal() * centered / weights.sum();
    const Eigen::JacobiSVD<Matrix, Eigen::ComputeFullV> svd(covariance);
    variances = svd.singularValues();
    loadings = svd.matrixV();
  }

  /// Returns the squared residual of `values` after 1, 2, … components.
  [[nodiscard]] RowVector compute_residuals(const RowVector& values) const {
    const RowVector scores = (values - mean) * loadings;
    RowVector residuals(kComponentCount);
    for (int j = 0; j < kComponentCount; ++j) residuals(j) = scores.tail(scores.size() - j - 1).squaredNorm();
    return residuals;
  }

  RowVector mean;
  Vector variances;
  Matrix loadings;
};

/// Compares all methods on two bands whose means are so far apart that both k-means and SA-PCA must find them. The
/// graph does not link the bands, so the neighbors of a held-out unit give it its true label.
class CompareMethodsOnBands : public ::testing::TestWithParam<ComparedMethod> {
 protected:
  static constexpr int kFirstBandSize = 50;

  static int get_band(int unit) { return unit < kFirstBandSize ? 0 : 1; }

  static RowMatrix make_values() {
    RowMatrix values =
        make_planted_problem({.column_count = kColumnCount, .row_count = kRowCount, .regime_count = 2}).z;
    values.topRows(kFirstBandSize).array() += 20;
    return compute_z_scores(values);
  }

  static Graph make_graph() {
    const Graph grid = make_grid_graph(kColumnCount, kRowCount);
    std::vector<std::pair<int, int>> pairs;
    for (int unit = 0; unit < kUnitCount; ++unit) {
      for (const int neighbor : grid.get_neighbors(unit)) {
        if (get_band(unit) == get_band(neighbor)) pairs.emplace_back(unit, neighbor);
      }
    }
    return build_symmetric_graph(kUnitCount, pairs);
  }

  /// Returns the adaptive bisquare weights around `unit`, which counts as its own first neighbor even if held out.
  [[nodiscard]] Vector compute_kernel_weights(int unit, const Vector& training_mask) const {
    Vector distances(kUnitCount);
    std::vector<double> neighbor_distances;
    for (int other = 0; other < kUnitCount; ++other) {
      distances(other) = sites_.compute_distance(sites_.points[unit], sites_.points[other]);
      if (other == unit || training_mask(other) > 0) neighbor_distances.push_back(distances(other));
    }
    std::ranges::sort(neighbor_distances);
    const double radius = neighbor_distances[kBandwidth - 1];
    return (1 - (distances.array() / radius).square()).max(0).square() * training_mask.array();
  }

  /// Returns the PCA that the method under test applies to `unit`, fitted to the units whose `training_mask` is 1.
  [[nodiscard]] ReferencePca fit_reference_pca(int unit, const Vector& training_mask) const {
    if (GetParam() == ComparedMethod::kPca) return {z_, training_mask};
    if (GetParam() == ComparedMethod::kGwpca) return {z_, compute_kernel_weights(unit, training_mask)};
    Vector weights = training_mask;
    for (int other = 0; other < kUnitCount; ++other) {
      if (get_band(other) != get_band(unit)) weights(other) = 0;
    }
    return {z_, weights};
  }

  [[nodiscard]] MethodScores compute_scores() const {
    ComparisonOptions options = kOptions;
    options.spatial_weight = 0.5;
    return compare_methods(z_, make_graph(), sites_, options).scores[GetParam()];
  }

  RowMatrix z_ = make_values();
  Sites sites_ = make_grid_sites(kColumnCount, kRowCount);
};

TEST_P(CompareMethodsOnBands, InSampleScoresMatchReference) {
  Vector residual_sums = Vector::Zero(kComponentCount);
  Vector within_shares = Vector::Zero(kComponentCount);
  Vector first_scores(kUnitCount);
  for (int unit = 0; unit < kUnitCount; ++unit) {
    const ReferencePca pca = fit_reference_pca(unit, Vector::Ones(kUnitCount));
    first_scores(unit) = (z_.row(unit) - pca.mean).dot(pca.loadings.col(0));
    for (int j = 0; j < kComponentCount; ++j) {
      const double retained_variance = pca.variances.head(j + 1).sum();
      residual_sums(j) += pca.variances.sum() - retained_variance;
      within_shares(j) += retained_variance / pca.variances.sum() / kUnitCount;
    }
  }
  const MethodScores scores = compute_scores();
  const Vector explained_shares = 1 - residual_sums.array() / z_.squaredNorm();
  EXPECT_LT(max_abs_difference(scores.explained_shares, explained_shares), 1e-10);
  EXPECT_LT(max_abs_difference(scores.within_shares, within_shares), 1e-10);
  EXPECT_LT(max_abs_difference(scores.first_scores.cwiseAbs(), first_scores.cwiseAbs()), 1e-9);
}

TEST_P(CompareMethodsOnBands, HeldOutScoresMatchReference) {
  const auto splits = make_fold_splits(kUnitCount);
  RowMatrix residuals = RowMatrix::Zero(kUnitCount, kComponentCount);
  for (const Partition& split : splits) {
    for (const std::vector<int>& heldout_units : split.list_group_members()) {
      Vector training_mask = Vector::Ones(kUnitCount);
      for (const int unit : heldout_units) training_mask(unit) = 0;
      for (const int unit : heldout_units) {
        residuals.row(unit) += fit_reference_pca(unit, training_mask).compute_residuals(z_.row(unit));
      }
    }
  }
  residuals /= static_cast<double>(splits.size());
  const MethodScores scores = compute_scores();
  for (int j = 0; j < kComponentCount; ++j) {
    const double ratio = residuals.col(j).sum() / z_.squaredNorm();
    const double standard_error = (residuals.col(j) - ratio * z_.rowwise().squaredNorm()).norm() / z_.squaredNorm();
    EXPECT_NEAR(scores.heldout_shares(j), 1 - ratio, 1e-10);
    EXPECT_NEAR(scores.heldout_standard_errors(j), 1.5 * standard_error, 1e-10);
  }
}

std::string get_method_name(const ::testing::TestParamInfo<ComparedMethod>& info) {
  constexpr MethodArray<const char*> kNames{{"Pca", "KMeansPca", "Sapca", "Gwpca"}};
  return kNames[info.param];
}

INSTANTIATE_TEST_SUITE_P(, CompareMethodsOnBands, ::testing::ValuesIn(kComparedMethods), get_method_name);

RowMatrix make_noise(int row_count) { return compute_z_scores(make_normal_matrix(kColumnCount * row_count, 6, 7)); }

TEST(CompareMethods, FlexibleMethodsGainOnlyInSampleOnNoise) {
  const RowMatrix z = compute_z_scores(make_normal_matrix(400, 6, 7));
  const ComparisonResult result = compare_methods(z, make_grid_graph(20, 20), make_grid_sites(20, 20),
                                                  {.group_count = 5, .component_count = 2, .bandwidth = 30});
  const double global_share = result.scores[ComparedMethod::kPca].explained_shares(1);
  for (const ComparedMethod method : {ComparedMethod::kKMeansPca, ComparedMethod::kSapca, ComparedMethod::kGwpca}) {
    SCOPED_TRACE(std::to_underlying(method));
    EXPECT_GT(result.scores[method].explained_shares(1), global_share + 0.05);
    // Any two of six directions explain one third of isotropic noise.
    EXPECT_LT(result.scores[method].heldout_shares(1), 1.0 / 3);
  }
  EXPECT_EQ(result.best_method, ComparedMethod::kPca);
}

TEST(CompareMethods, SelectsSapcaForPlantedRegimes) {
  const RegimeProblem problem =
      make_planted_problem({.column_count = kColumnCount, .row_count = 16, .regime_count = 2, .noise_share = 0.1});
  const ComparisonResult result = compare_on_grid(problem.z, kOptions);
  EXPECT_EQ(result.verdict, SapcaVerdict::kRegimes);
  EXPECT_EQ(result.highest_scoring_method, ComparedMethod::kSapca);
  EXPECT_EQ(result.best_method, ComparedMethod::kSapca);
}

TEST(CompareMethods, PrefersGlobalPcaIfOnlyMeansDiffer) {
  RowMatrix values = make_planted_problem({.column_count = kColumnCount, .row_count = 16, .regime_count = 1}).z;
  values.topRows(80).rowwise() += 2 * make_normal_matrix(1, values.cols(), 5).row(0);
  const ComparisonResult result = compare_on_grid(compute_z_scores(values), kOptions);
  EXPECT_EQ(result.verdict, SapcaVerdict::kStationary);
  EXPECT_NE(result.highest_scoring_method, ComparedMethod::kPca);
  EXPECT_EQ(result.best_method, ComparedMethod::kPca);
}

TEST(CompareMethods, PrefersGlobalPcaIfAllMethodsFitExactly) {
  const RowMatrix z = compute_z_scores(make_normal_matrix(kUnitCount, 2, 1) * make_normal_matrix(2, 5, 2));
  const ComparisonResult result = compare_on_grid(z, kOptions);
  for (const MethodScores& scores : result.scores.values) EXPECT_NEAR(scores.heldout_shares(1), 1, 1e-12);
  EXPECT_EQ(result.best_method, ComparedMethod::kPca);
}

TEST(CompareMethods, UsesSeveralGroupsIfSapcaSelectsOne) {
  const ComparisonResult result = compare_on_grid(make_noise(6), {.component_count = 1, .bandwidth = kBandwidth});
  EXPECT_TRUE(result.is_one_regime_selected);
  EXPECT_GE(result.group_count, 2);
}

TEST(CompareMethods, ResultIsIndependentOfThreadCount) {
  const ComparisonOptions options{.group_count = 2, .component_count = kComponentCount};
  const ComparisonResult expected = compare_on_grid(make_noise(6), options);
  const ComparisonResult result = compare_on_grid(make_noise(6), options, Execution(3));
  EXPECT_EQ(result.bandwidth, expected.bandwidth);
  for (const ComparedMethod method : kComparedMethods) {
    EXPECT_EQ(result.scores[method].first_scores, expected.scores[method].first_scores);
    EXPECT_EQ(result.scores[method].heldout_shares, expected.scores[method].heldout_shares);
    EXPECT_EQ(result.scores[method].heldout_standard_errors, expected.scores[method].heldout_standard_errors);
  }
}

/// Returns the code of the InputError that `options` cause on 30 units, or nothing if there is none.
std::optional<ComparisonErrorCode> capture_comparison_error(const ComparisonOptions& options) {
  return capture_error_code<ComparisonErrorCode>([&] { return compare_on_grid(make_noise(3), options); });
}

TEST(CompareMethods, ThrowsOnBandwidthAboveUnitCount) {
  EXPECT_EQ(capture_comparison_error({.bandwidth = 31}), ComparisonErrorCode::kBandwidthTooLarge);
}

TEST(CompareMethods, ThrowsOnTooFewTrainingUnits) {
  // Nine groups of three fit in the 30 units, but not in the 24 outside a fold.
  EXPECT_EQ(capture_comparison_error({.group_count = 9, .component_count = 1}),
            ComparisonErrorCode::kTooFewTrainingUnits);
}

}  // namespace
}  // namespace indicarta::testing
