// Tests the p-values and classes of Gi*, Gi and local Moran, and the statistic of local Moran.
#include <bit>
#include <functional>

#include "core/autocorrelation/getis_ord.h"
#include "core/autocorrelation/local_moran.h"
#include "core/autocorrelation/moran.h"
#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

/// What the three methods have in common.
struct LocalOutcome {
  LocalTestResult test;
  /// The sign is the direction of each unit's test.
  Vector directions;
  /// 1 or -1 if a unit's neighborhood is significantly high or low at the level 0.05, and otherwise 0.
  Eigen::ArrayXi signs;
};

/// The parameter is "gi_star", "gi" or "moran".
class LocalSignificance : public ::testing::TestWithParam<std::string> {
 protected:
  static bool includes_unit() { return GetParam() == "gi_star"; }

  static LocalOutcome run_method(const Vector& values, const Graph& graph, const LocalTestOptions& options = {},
                                 const Execution& execution = {}) {
    if (GetParam() == "moran") {
      const LocalMoranResult result = compute_local_moran(values, graph, options, execution);
      const auto is_in = [&](LisaClass lisa_class) -> Eigen::ArrayXi {
        return (result.classes.array() == std::to_underlying(lisa_class)).cast<int>();
      };
      using enum LisaClass;
      return {.test = result.test,
              .directions = compute_spatial_lag(values.array() - values.mean(), graph),
              .signs = is_in(kHighHigh) + is_in(kLowHigh) - is_in(kLowLow) - is_in(kHighLow)};
    }
    const auto statistic = includes_unit() ? GetisOrdStatistic::kGiStar : GetisOrdStatistic::kGi;
    const GetisOrdResult result = compute_getis_ord(values, graph, statistic, options, execution);
    return {.test = result.test,
            .directions = result.z,
            .signs = (result.bins.array() >= 2).cast<int>() - (result.bins.array() <= -2).cast<int>()};
  }

  /// Expects that the p-values of 200,000 permutations of an affine function of `integer_values` are the exact ones.
  /// `has_tie_break` tells whether the higher-order neighbors of a unit break its ties.
  static void expect_exact_p_values(const Vector& integer_values, const Graph& graph,
                                    const std::function<bool(int unit)>& has_tie_break);
};
INSTANTIATE_TEST_SUITE_P(Methods, LocalSignificance, ::testing::Values("gi_star", "gi", "moran"),
                         [](const auto& info) { return info.param; });

Graph build_rook_grid_graph(int cells_per_side) {
  std::vector<std::pair<int, int>> links;
  for (int unit = 0; unit < cells_per_side * cells_per_side; ++unit) {
    if (unit % cells_per_side > 0) links.emplace_back(unit, unit - 1);
    if (unit >= cells_per_side) links.emplace_back(unit, unit - cells_per_side);
  }
  return build_symmetric_graph(cells_per_side * cells_per_side, links);
}

/// A set of at most 32 units, with one bit for each.
using UnitMask = unsigned;

UnitMask find_neighbor_mask(const Graph& graph, UnitMask units) {
  UnitMask neighbors = 0;
  for (; units != 0; units &= units - 1) {
    for (const int neighbor : graph.get_neighbors(std::countr_zero(units))) neighbors |= 1U << neighbor;
  }
  return neighbors;
}

/// Enumerates the disjoint pairs of subsets of `population` that have the sizes of `first` and `second`. Returns the
/// proportion whose pair of sums is lexicographically at least that of `first` and `second`.
double compute_exact_tail(const Vector& integer_values, UnitMask population, UnitMask first, UnitMask second) {
  const auto compute_sum = [&](UnitMask units) {
    double sum = 0;
    for (; units != 0; units &= units - 1) sum += integer_values(std::countr_zero(units));
    return sum;
  };
  // Returns the mean of `evaluate` over the subsets of `units` that have the size of `example`.
  const auto average_subsets = [](UnitMask units, UnitMask example, const auto& evaluate) {
    if (example == 0) return evaluate(0);
    double total = 0;
    double subset_count = 0;
    for (UnitMask subset = units; subset != 0; subset = (subset - 1) & units) {
      if (std::popcount(subset) != std::popcount(example)) continue;
      total += evaluate(subset);
      ++subset_count;
    }
    return total / subset_count;
  };
  return average_subsets(population, first, [&](UnitMask subset) {
    if (compute_sum(subset) != compute_sum(first)) return compute_sum(subset) > compute_sum(first) ? 1.0 : 0.0;
    return average_subsets(population & ~subset, second,
                           [&](UnitMask other) { return compute_sum(other) >= compute_sum(second) ? 1.0 : 0.0; });
  });
}

void LocalSignificance::expect_exact_p_values(const Vector& integer_values, const Graph& graph,
                                              const std::function<bool(int unit)>& has_tie_break) {
  constexpr int kPermutationCount = 200'000;
  const LocalOutcome outcome =
      run_method(0.1 * integer_values.array() - 7, graph, {.permutation_count = kPermutationCount});
  const UnitMask all_units = (1U << graph.get_unit_count()) - 1;
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    const UnitMask excluded = includes_unit() ? 0 : 1U << unit;
    const UnitMask neighborhood = find_neighbor_mask(graph, 1U << unit) | 1U << unit;
    UnitMask sample = neighborhood;
    while (has_tie_break(unit) && (sample == neighborhood || std::popcount(sample & ~excluded) < 7)) {
      sample |= find_neighbor_mask(graph, sample);
    }
    const double sign = outcome.directions(unit) < 0 ? -1 : 1;
    const double tail = compute_exact_tail(sign * integer_values, all_units & ~excluded, neighborhood & ~excluded,
                                           sample & ~neighborhood);
    EXPECT_NEAR(outcome.test.p_values(unit), std::min(1.0, 2 * tail), 8 * std::sqrt(tail / kPermutationCount)) << unit;
  }
}

TEST_P(LocalSignificance, ConvergesToExactTest) {
  const Vector values{{9, 7, 1, 0, 30, 3, 4, 5, 2, 6, 8, 10, 11, 13, 14, 12}};
  expect_exact_p_values(values, build_queen_grid_graph(4), [](int) { return false; });
}

TEST_P(LocalSignificance, ConvergesToExactTestWithTieBreaks) {
  const Vector values{{1, 1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0}};
  const Graph graph = build_rook_grid_graph(4);
  const Randomization randomization = includes_unit() ? Randomization::kTotal : Randomization::kConditional;
  const Eigen::ArrayX<bool> is_extreme =
      compute_neighborhood_sums(values, graph, randomization).z.array().abs() > 1.645;
  ASSERT_GE(is_extreme.count(), 2);
  expect_exact_p_values(values, graph, [&](int unit) { return is_extreme(unit); });
}

TEST_P(LocalSignificance, HoldsLevelAndFalseDiscoveryRateOnNullData) {
  constexpr int kRunCount = 40;
  struct Distribution {
    std::string name;
    double (*transform_normal)(double);
    bool is_continuous = false;
  };
  const std::vector<Distribution> distributions = {
      {"normal", [](double x) { return x; }, true},
      {"lognormal", [](double x) { return std::exp(1.5 * x); }, true},
      {"binary", [](double x) { return x > 0 ? 1.0 : 0.0; }},
      {"rare binary", [](double x) { return x > 1.9 ? 1.0 : 0.0; }},
      {"counts with many zeros", [](double x) { return std::floor(std::exp(1.5 * x - 1)); }}};
  const std::array graphs = {build_queen_grid_graph(25), build_rook_grid_graph(25)};
  int false_discovery_run_count = 0;
  Seed seed = 0;
  for (const auto& [name, transform_normal, is_continuous] : distributions) {
    Eigen::Array3d rejection_rates = Eigen::Array3d::Zero();
    for (int run = 0; run < kRunCount; ++run) {
      ++seed;
      const Vector values = make_normal_matrix(625, 1, seed).unaryExpr(transform_normal);
      const LocalOutcome outcome = run_method(values, graphs[run % 2], {.permutation_count = 1999, .seed = seed});
      for (int i = 0; i < 3; ++i) {
        rejection_rates(i) += (outcome.test.p_values.array() <= kSignificanceLevels[i]).cast<double>().mean();
      }
      if (outcome.signs.any()) ++false_discovery_run_count;
    }
    for (int i = 0; i < 3; ++i) {
      // The tolerance is about three standard errors.
      const double tolerance = 0.025 / std::sqrt(kSignificanceLevels[i]);
      const double ratio = rejection_rates(i) / kRunCount / kSignificanceLevels[i];
      EXPECT_LT(ratio, 1 + tolerance) << name;
      EXPECT_GT(ratio, is_continuous ? 1 - tolerance : 0) << name;
    }
  }
  EXPECT_LE(false_discovery_run_count, 15);
}

TEST_P(LocalSignificance, DetectsSolidHalvesOfBinaryField) {
  for (const int side : {6, 10, 20}) {
    const Vector values = Vector::NullaryExpr(side * side, [&](Index unit) { return unit < side * side / 2 ? 1 : 0; });
    for (const Graph& graph : {build_queen_grid_graph(side), build_rook_grid_graph(side)}) {
      SCOPED_TRACE(::testing::Message() << side << " cells per side, " << graph.get_link_count() << " links");
      const Eigen::ArrayXXi signs = run_method(values, graph).signs.reshaped(side, side);
      EXPECT_GE(signs.leftCols(side / 2).minCoeff(), 0);
      EXPECT_LE(signs.rightCols(side / 2).maxCoeff(), 0);
      // The cells on the border between the halves have mixed neighbors, and those at the sides have fewer.
      const auto inner_signs = signs.middleRows(1, side - 2);
      EXPECT_EQ(inner_signs.leftCols(side / 2 - 1).minCoeff(), 1);
      EXPECT_EQ(inner_signs.rightCols(side / 2 - 1).maxCoeff(), -1);
    }
  }
}

TEST_P(LocalSignificance, DoesNotFlagZerosThatAreTypicalOfLayer) {
  Vector values = Vector::Zero(900);
  values.reshaped(30, 30).topLeftCorner(12, 12).setOnes();
  const LocalOutcome outcome = run_method(values, build_queen_grid_graph(30));
  EXPECT_GE((outcome.signs == 1).count(), 121);
  EXPECT_EQ(outcome.signs.minCoeff(), 0);
}

/// Returns a graph in which unit 0 neighbors the next `parcel_count` units, which form chains of `chain_length`. One
/// more chain, of 100 units, does not touch it.
Graph build_hub_graph(int parcel_count, int chain_length) {
  std::vector<std::pair<int, int>> links;
  for (int unit = 1; unit <= parcel_count; ++unit) {
    links.emplace_back(0, unit);
    if ((unit - 1) % chain_length > 0) links.emplace_back(unit, unit - 1);
  }
  for (int unit = parcel_count + 1; unit < parcel_count + 100; ++unit) links.emplace_back(unit, unit + 1);
  return build_symmetric_graph(parcel_count + 101, links);
}

TEST_P(LocalSignificance, ExtremeHubMakesNoNeighborSignificant) {
  for (const int chain_length : {1, 10}) {
    const Graph graph = build_hub_graph(400, chain_length);
    Vector values = make_normal_matrix(graph.get_unit_count(), 1, 4);
    for (const double hub_value : {2.5, -6.0, 1e12}) {
      values(0) = hub_value;
      for (const int permutation_count : {0, 1999}) {
        const LocalOutcome outcome = run_method(values, graph, {.permutation_count = permutation_count});
        EXPECT_EQ(outcome.test.hubs, std::vector{0});
        EXPECT_LE(outcome.signs.count(), 2) << chain_length << " " << hub_value << " " << permutation_count;
      }
    }
  }
}

TEST_P(LocalSignificance, DetectsClusterBesideHub) {
  const Graph graph = build_hub_graph(400, 10);
  Vector values = make_normal_matrix(graph.get_unit_count(), 1, 4);
  values.segment(1, 20).array() += 6;
  for (const double hub_value : {0.0, -100.0}) {
    values(0) = hub_value;
    const LocalOutcome outcome = run_method(values, graph);
    EXPECT_GE((outcome.signs.segment(1, 20) == 1).count(), 10) << hub_value;
    EXPECT_LE(outcome.signs.tail(480).count(), 5) << hub_value;
  }
}

TEST_P(LocalSignificance, NothingIsSignificantIfOnlyHubDiffers) {
  Vector values = Vector::Constant(501, 0.1);
  values(0) = 1;
  EXPECT_EQ(run_method(values, build_hub_graph(400, 10)).test.p_values.tail(500), Vector::Ones(500));
}

TEST_P(LocalSignificance, HasSameBitsForAnyThreadCountOnDiscreteValues) {
  const Graph graph = build_queen_grid_graph(50);
  const Vector values = make_normal_matrix(2500, 1, 7).array().round();
  const LocalOutcome outcome = run_method(values, graph);
  EXPECT_TRUE(outcome.test.has_tie_breaks);
  EXPECT_EQ(outcome.test.p_values, run_method(values, graph, {}, Execution(3)).test.p_values);
}

TEST(LocalMoran, MatchesSpdep) {
  const Vector values = read_sample("georgia_getis_ord.csv").get_numbers("pc1");
  const Layer expected = read_sample("georgia_local_moran.csv");
  for (const std::string weights : {"knn5", "queen"}) {
    const LocalMoranResult result =
        compute_local_moran(values, read_reference_graph("georgia", weights), {.permutation_count = 0});
    EXPECT_LT(max_abs_difference(result.i, expected.get_numbers("i_" + weights)), 1e-9);
    EXPECT_LT(max_abs_difference(result.test.p_values, expected.get_numbers("p_" + weights)), 1e-9);
  }
}

TEST(LocalMoran, MatchesSpdepWithIslandAndAsymmetricLinks) {
  const Graph graph{.row_offsets = {0, 2, 3, 6, 6, 7, 9}, .column_indices = {1, 2, 0, 0, 1, 4, 5, 0, 4}};
  const LocalMoranResult result = compute_local_moran(Vector{{-1, 0, 0.5, 2, 3, 11}}, graph);
  // spdep 1.4-2 gives 0 for the island.
  const Vector expected{
      {0.5269146608315, 0.5833698030635, 0.2516411378556, kMissing, 0.2210065645514, -0.8398249452954}};
  EXPECT_LT(max_abs_difference(result.i, expected), 1e-12);
  EXPECT_TRUE(std::isnan(result.test.p_values(3)));
  EXPECT_TRUE(std::isnan(result.classes(3)));
}

TEST(LocalMoran, ValueAtMeanIsNotSignificant) {
  Vector values = Vector::Constant(400, 1000.1);
  values.head(200).setConstant(1000.3);
  values(45) = values(345) = 1000.2;
  const LocalMoranResult result = compute_local_moran(values, build_queen_grid_graph(20));
  EXPECT_EQ(result.test.p_values(45), 1);
  EXPECT_EQ(result.classes(45), std::to_underlying(LisaClass::kNotSignificant));
  EXPECT_EQ(result.classes(46), std::to_underlying(LisaClass::kHighHigh));
}

}  // namespace
}  // namespace indicarta::testing
