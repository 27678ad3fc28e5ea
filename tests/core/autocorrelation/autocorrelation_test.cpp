#include <algorithm>

#include "core/autocorrelation/getis_ord.h"
#include "core/autocorrelation/moran.h"
#include "core/autocorrelation/replication_detector.h"
#include "core/autocorrelation/spatial_pca.h"
#include "core/base/errors.h"
#include "core/neighbors/contiguity.h"
#include "core/stats/scaling.h"
#include "core/stats/symmetric_eigen.h"
#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

/// The parameter is the name of a sample layer.
class AutocorrelationReference : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { SKIP_WITHOUT(GetParam() + "_moran.csv"); }
  static Layer read_reference(const std::string& name) { return read_sample(GetParam() + "_" + name + ".csv"); }
};
INSTANTIATE_TEST_SUITE_P(Layers, AutocorrelationReference, ::testing::Values("georgia", "dublin"));

TEST_P(AutocorrelationReference, GetisOrdMatches) {
  const Layer expected = read_reference("getis_ord");
  for (const std::string weights : {"knn5", "queen"}) {
    const Graph graph = read_reference_graph(GetParam(), weights);
    const auto compute_z = [&](GetisOrdStatistic statistic) {
      return compute_getis_ord(expected.get_numbers("pc1"), graph, statistic, {.permutation_count = 0}).z;
    };
    EXPECT_LT(max_abs_difference(compute_z(GetisOrdStatistic::kGi), expected.get_numbers("gi_" + weights)), 1e-9);
    EXPECT_LT(max_abs_difference(compute_z(GetisOrdStatistic::kGiStar), expected.get_numbers("gistar_" + weights)),
              1e-9);
  }
}

TEST_P(AutocorrelationReference, MoransIMatches) {
  const Layer cases = read_reference("moran");
  const Layer scores = read_reference("pca_scores");
  const RowMatrix expected = cases.get_matrix({"I", "expected", "var_randomisation", "z_randomisation"});
  int compared_count = 0;
  for (Index row = 0; row < cases.size(); ++row) {
    const bool is_row_standardized = cases.get_texts("style")[row] == "row";
    if (!is_row_standardized) continue;
    const Vector values = scores.get_numbers(cases.get_texts("variable")[row]);
    const Graph graph = read_reference_graph(GetParam(), cases.get_texts("weights")[row]);
    const MoranResult result = compute_morans_i(values, graph);
    const Eigen::RowVector4d actual(result.i, result.expected, result.variance, result.z);
    EXPECT_LT(max_abs_difference(actual, expected.row(row)), 1e-9);
    ++compared_count;
  }
  EXPECT_EQ(compared_count, 6);
}

TEST_P(AutocorrelationReference, SpatialPcaMatches) {
  const SpatialPcaResult fit =
      fit_spatial_pca(read_sample_z_scores(GetParam()), read_reference_graph(GetParam(), "queen"));
  const Layer expected = read_reference("spca_eigen");
  const Matrix expected_loadings = expected.get_matrix(get_indicator_names(GetParam())).transpose();
  EXPECT_LT(max_abs_difference(fit.eigenvalues, expected.get_numbers("eigenvalue")), 1e-9);
  EXPECT_LT(max_abs_difference(fit.variances, expected.get_numbers("variance")), 1e-9);
  EXPECT_LT(max_abs_difference(fit.moran_i, expected.get_numbers("moran_i")), 1e-9);
  EXPECT_LT(max_abs_difference_up_to_sign(fit.loadings, expected_loadings), 1e-9);
}

TEST(MoransI, MomentsEqualThoseOfAllPermutations) {
  // The graph has asymmetric links and an island.
  const Graph graph{.row_offsets = {0, 2, 3, 6, 6, 7, 9}, .column_indices = {1, 2, 0, 0, 1, 4, 5, 0, 4}};
  Vector values{{-1, 0, 0.5, 2, 3, 11}};
  const MoranResult result = compute_morans_i(values, graph);
  Vector statistics(720);
  for (double& statistic : statistics) {
    statistic = compute_morans_i(values, graph).i;
    std::next_permutation(values.begin(), values.end());
  }
  EXPECT_NEAR(result.expected, statistics.mean(), 1e-12);
  EXPECT_NEAR(result.variance, (statistics.array() - statistics.mean()).square().mean(), 1e-12);
}

TEST(MoransI, IsMissingWithoutLinks) {
  EXPECT_TRUE(std::isnan(compute_morans_i(Vector{{1, 2, 4, 8}}, build_symmetric_graph(4, {})).i));
}

TEST(MoransI, HasNoZScoreOnCompleteGraph) {
  const MoranResult result = compute_morans_i(Vector{{1, 2, 4, 8}}, build_queen_grid_graph(2));
  EXPECT_NEAR(result.i, -1.0 / 3, 1e-15);
  EXPECT_TRUE(std::isnan(result.z));
}

TEST(SpatialPca, EigenvalueEqualsVarianceTimesMoransI) {
  const Graph graph = build_queen_grid_graph(100);
  const RowMatrix z = compute_z_scores(make_normal_matrix(graph.get_unit_count(), 5, 1));
  const SpatialPcaResult fit = fit_spatial_pca(z, graph);
  EXPECT_NEAR(fit.variances.sum(), 5, 1e-12);
  for (Index j = 0; j < 5; ++j) {
    const Vector scores = z * fit.loadings.col(j);
    const double variance = scores.squaredNorm() / (z.rows() - 1.0);
    EXPECT_NEAR(fit.eigenvalues(j), variance * compute_morans_i(scores, graph).i, 1e-12);
  }
}

TEST(SpatialPca, IsIndependentOfThreadCount) {
  const Graph graph = build_queen_grid_graph(100);
  const RowMatrix z = compute_z_scores(make_normal_matrix(graph.get_unit_count(), 5, 1));
  EXPECT_EQ(fit_spatial_pca(z, graph, Execution(3)).loadings, fit_spatial_pca(z, graph).loadings);
}

TEST(SpatialPca, RetainsVariablesOnSmallScale) {
  RowMatrix z = compute_z_scores(make_normal_matrix(100, 4, 2));
  z.col(0) *= 1e7;
  EXPECT_EQ(fit_spatial_pca(z, build_queen_grid_graph(10)).eigenvalues.size(), 4);
}

TEST(SpatialPca, DropsComponentsWithoutVariance) {
  RowMatrix z = compute_z_scores(make_normal_matrix(100, 4, 2));
  z.col(0) = z.col(1) - 2 * z.col(2);
  const SpatialPcaResult fit = fit_spatial_pca(z, build_queen_grid_graph(10));
  EXPECT_EQ(fit.eigenvalues.size(), 3);
  EXPECT_LT(fit.moran_i.cwiseAbs().maxCoeff(), 0.3);
}

TEST(SpatialPca, ThrowsOnGraphWithoutLinks) {
  const RowMatrix z = compute_z_scores(make_normal_matrix(100, 4, 2));
  EXPECT_THROW(static_cast<void>(fit_spatial_pca(z, build_symmetric_graph(100, {}))), InputError);
}

TEST(SpatialPca, SmallEigenvaluesAreAccurateBesideDominantVariables) {
  const Graph graph = build_queen_grid_graph(10);
  RowMatrix z = compute_z_scores(make_normal_matrix(100, 5, 1) * make_normal_matrix(5, 5, 2));
  Matrix lags(100, 5);
  for (Index j = 0; j < 5; ++j) lags.col(j) = compute_spatial_lag(z.col(j), graph);
  Matrix complement = (z.transpose() * lags + lags.transpose() * z) / (2 * 99);
  // The small eigenvalues tend to those of the Schur complement of the dominant variables.
  for (const Index j : {1, 3}) complement -= (complement.col(j) * complement.row(j) / complement(j, j)).eval();
  const Vector expected = compute_eigenvalues(complement({0, 2, 4}, {0, 2, 4}));
  z.col(1) *= 1e12;
  z.col(3) *= 1e6;
  const Vector eigenvalues = fit_spatial_pca(z, graph).eigenvalues;
  for (const double value : expected) EXPECT_LT((eigenvalues.array() - value).abs().minCoeff(), 1e-8);
}

TEST(AreaReplication, FindsNoiseJoinedFromAreasOfAnySize) {
  const Graph graph = build_queen_grid_graph(30);
  const Vector noise = make_normal_matrix(900, 1, 1);
  for (const int side : {1, 2, 3, 5, 10, 15}) {
    const Vector values = Vector::NullaryExpr(900, [&](Index i) { return noise(i / 30 / side * 30 + i % 30 / side); });
    EXPECT_EQ(is_replicated_within_areas(values, graph), side > 1) << side;
  }
}

TEST(AreaReplication, IgnoresBinaryFieldsSparseCountsAndSmoothSurfaces) {
  const Graph graph = build_queen_grid_graph(30);
  Random random(1);
  const auto is_replicated = [&](auto compute_value) {
    Vector values(900);
    for (int i = 0; i < 900; ++i) values(i) = compute_value(i % 30, i / 30);
    return is_replicated_within_areas(values, graph);
  };
  const auto draw_count = [&] { return std::floor(-2 * std::log(1 - random.next_uniform())); };
  EXPECT_FALSE(is_replicated([](int x, int) { return x < 15 ? 1 : 0; }));
  EXPECT_FALSE(is_replicated([&](int x, int) { return x < 15 ? draw_count() : 0; }));
  EXPECT_FALSE(is_replicated([&](int, int) { return std::max(0.0, draw_count() - 3); }));
  EXPECT_FALSE(is_replicated([&](int x, int y) { return x + 0.6 * y + 0.3 * random.next_normal(); }));
}

TEST(AreaReplication, FindsOnlyTheRegionalTaxAmongSampleIndicators) {
  for (const std::string name : {"guerry", "georgia", "dublin", "us_counties", "rome", "italy"}) {
    SKIP_WITHOUT(name + ".gpkg");
    const Layer layer = read_sample(name + ".gpkg");
    const Graph graph = build_contiguity_graph(layer.get_shapes()).graph;
    std::vector<std::string> fields = get_indicator_names(name);
    if (layer.has_field("id")) fields.emplace_back("id");
    for (const std::string& field : fields) {
      const Vector values = layer.get_numbers(field);
      if (!values.allFinite()) continue;
      EXPECT_EQ(is_replicated_within_areas(values, graph), field == "reg_surtax") << field;
    }
  }
}

}  // namespace
}  // namespace indicarta::testing
