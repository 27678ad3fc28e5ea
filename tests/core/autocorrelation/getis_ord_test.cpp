#include "core/autocorrelation/getis_ord.h"

#include "core/base/errors.h"
#include "core/stats/distributions.h"
#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/input_errors.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

using enum GetisOrdStatistic;
using UnitPairs = std::vector<std::pair<int, int>>;

/// Returns the Benjamini-Hochberg adjustment of `p_value`, which is one of `p_values`.
double adjust_p_value(double p_value, const Vector& p_values) {
  double adjusted = 1;
  for (const double other : p_values) {
    if (other < p_value) continue;
    const Index rank = (p_values.array() <= other).count();
    adjusted = std::min(adjusted, other * p_values.size() / rank);
  }
  return adjusted;
}

int compute_expected_bin(double p_value, double z) {
  const int sign = z < 0 ? -1 : 1;
  if (p_value <= 0.01) return 3 * sign;
  if (p_value <= 0.05) return 2 * sign;
  if (p_value <= 0.1) return sign;
  return 0;
}

/// Expects that, of the four units that `links` connects, only the first has missing results.
void expect_only_first_unit_missing(const UnitPairs& links) {
  for (const GetisOrdStatistic statistic : {kGi, kGiStar}) {
    const GetisOrdResult result = compute_getis_ord(Vector{{5, 1, 2, 3}}, build_symmetric_graph(4, links), statistic);
    for (const Vector& column : {result.z, result.test.p_values, result.bins}) {
      EXPECT_TRUE(std::isnan(column(0)));
      EXPECT_TRUE(column.tail(3).allFinite());
    }
  }
}

/// Returns Gi for `unit` of a grid of 5 × 5 `values`.
double compute_grid_gi(const Vector& values, Index unit) {
  return compute_getis_ord(values, build_queen_grid_graph(5), kGi, {.permutation_count = 0}).z(unit);
}

std::optional<LocalTestErrorCode> capture_getis_ord_error(const Vector& values, const Graph& graph) {
  return capture_error_code<LocalTestErrorCode>([&] { return compute_getis_ord(values, graph, kGiStar); });
}

TEST(GetisOrd, GiStarFollowsExtremeOwnValueAmongLowNeighbors) {
  const Graph graph = build_queen_grid_graph(30);
  Vector values = make_normal_matrix(900, 1, 8);
  for (const int neighbor : graph.get_neighbors(100)) values(neighbor) = -2;
  values(100) = 15;
  EXPECT_EQ(compute_getis_ord(values, graph, kGi, {.control_fdr = false}).bins(100), -3);
  const GetisOrdResult balanced = compute_getis_ord(values, graph, kGiStar, {.control_fdr = false});
  EXPECT_LT(balanced.z(100), 0);
  EXPECT_EQ(balanced.bins(100), 0);
  values(100) = 40;
  EXPECT_GE(compute_getis_ord(values, graph, kGiStar, {.control_fdr = false}).bins(100), 2);
}

TEST(GetisOrd, GiStarDetectsSolidHalvesOfStrip) {
  UnitPairs links;
  for (int unit = 1; unit < 40; ++unit) links.emplace_back(unit - 1, unit);
  Vector values = Vector::Zero(40);
  values.head(20).setOnes();
  const Vector bins = compute_getis_ord(values, build_symmetric_graph(40, links), kGiStar).bins;
  EXPECT_GE(bins.segment(1, 16).minCoeff(), 2);
  EXPECT_LE(bins.tail(20).maxCoeff(), 0);
}

TEST(GetisOrd, RetestDetectsSmallHotSpotInLargeLayerForAnyThreadCount) {
  const Graph graph = build_queen_grid_graph(250);
  Vector values = make_normal_matrix(graph.get_unit_count(), 1, 5);
  values.reshaped(250, 250).block(100, 100, 5, 5).array() += 3;
  const GetisOrdResult result = compute_getis_ord(values, graph, kGiStar, {}, Execution(3));
  EXPECT_GE(result.bins.reshaped(250, 250).block(101, 101, 3, 3).minCoeff(), 2);
  EXPECT_LT((result.bins.cwiseAbs().array() >= 2).count(), 49);
  EXPECT_EQ(result.test.max_permutation_count, 63 * 9999);
  EXPECT_EQ(result.test.p_values, compute_getis_ord(values, graph, kGiStar).test.p_values);
}

TEST(GetisOrd, RetestMatchesNormalTailOnNormalData) {
  const Graph graph = build_queen_grid_graph(200);
  const Vector values = make_normal_matrix(graph.get_unit_count(), 1, 6);
  const GetisOrdResult result = compute_getis_ord(values, graph, kGi);
  int compared_count = 0;
  for (Index unit = 0; unit < graph.get_unit_count(); ++unit) {
    const double normal_p_value = 2 * compute_normal_upper_tail(std::abs(result.z(unit)));
    if (normal_p_value < 5e-4 || normal_p_value > 5e-3) continue;
    EXPECT_NEAR(result.test.p_values(unit) / normal_p_value, 1, 0.35);
    ++compared_count;
  }
  EXPECT_GT(compared_count, 100);
}

TEST(GetisOrd, BinsMatchBenjaminiHochbergAdjustment) {
  const Vector values = read_sample_z_scores("georgia").col(5);
  const Graph graph = read_reference_graph("georgia", "queen");
  const GetisOrdResult uncorrected = compute_getis_ord(values, graph, kGiStar, {.control_fdr = false});
  const GetisOrdResult corrected = compute_getis_ord(values, graph, kGiStar);
  EXPECT_EQ(uncorrected.test.p_values, corrected.test.p_values);
  for (Index unit = 0; unit < values.size(); ++unit) {
    const double p_value = uncorrected.test.p_values(unit);
    const double z = uncorrected.z(unit);
    EXPECT_EQ(uncorrected.bins(unit), compute_expected_bin(p_value, z));
    EXPECT_EQ(corrected.bins(unit), compute_expected_bin(adjust_p_value(p_value, uncorrected.test.p_values), z));
  }
  EXPECT_NE(uncorrected.bins, corrected.bins);
}

TEST(GetisOrd, IsMissingForIsland) { expect_only_first_unit_missing({{1, 2}, {2, 3}}); }

TEST(GetisOrd, IsMissingForNeighborOfAllUnits) { expect_only_first_unit_missing({{0, 1}, {0, 2}, {0, 3}}); }

TEST(GetisOrd, GiIsIndependentOfOwnValue) {
  Vector values = make_normal_matrix(25, 1, 3);
  const double expected = compute_grid_gi(values, 7);
  values(7) = 1e15;
  EXPECT_NEAR(compute_grid_gi(values, 7), expected, 1e-12);
}

TEST(GetisOrd, GiIsMissingIfOtherValuesAreEqual) {
  Vector values = Vector::Constant(25, 0.1);
  values(7) = 1;
  EXPECT_TRUE(std::isnan(compute_grid_gi(values, 7)));
}

TEST(GetisOrd, ThrowsOnTooFewUnits) {
  const Graph graph = build_symmetric_graph(2, UnitPairs{{0, 1}});
  EXPECT_EQ(capture_getis_ord_error(Vector{{1, 2}}, graph), LocalTestErrorCode::kTooFewUnits);
}

TEST(GetisOrd, ThrowsOnConstantValues) {
  EXPECT_EQ(capture_getis_ord_error(Vector::Ones(4), build_queen_grid_graph(2)), LocalTestErrorCode::kConstantValues);
}

TEST(GetisOrd, ThrowsOnVarianceOverflow) {
  EXPECT_EQ(capture_getis_ord_error(Vector{{1e200, 0, 1, 2}}, build_queen_grid_graph(2)),
            LocalTestErrorCode::kVarianceOutOfRange);
}

}  // namespace
}  // namespace indicarta::testing
