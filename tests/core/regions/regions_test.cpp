#include <atomic>
#include <tuple>

#include "core/neighbors/contiguity.h"
#include "core/neighbors/knn.h"
#include "tests/core/regions/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

/// Keeps the tests quick where they do not depend on a low objective.
constexpr double kLowEffort = 0.1;

TEST(Regions, AreConnectedAndReachBoundOnRandomGraphs) {
  for (int seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    const int unit_count = 13 + 8 * seed;
    RegionProblem problem = make_random_problem(unit_count, seed % 4 * unit_count / 2, seed);
    if (seed % 3 == 0) problem.links.erase(problem.links.begin(), problem.links.begin() + unit_count / 3);
    if (seed % 5 == 0) problem.z = problem.z.array().round().max(0);
    RegionOptions options{.region_count = 1 + seed, .compactness = 1.0 * (seed % 2), .effort = 0.05};
    solve_and_validate(problem, options);
    options.region_count.reset();
    options.min_bound = problem.bound_values.sum() / (2 + seed);
    options.region_count = (solve_and_validate(problem, options).partition.group_count + 1) / 2;
    solve_and_validate(problem, options);
  }
}

TEST(Regions, HaveOneRegionOrOneUnitEachAtExtremeCounts) {
  const RegionProblem problem = make_grid_problem(20, 20);
  for (const int count : {1, 399, 400}) solve_and_validate(problem, {.region_count = count, .effort = kLowEffort});
  EXPECT_EQ(problem.solve({.min_bound = 1, .effort = kLowEffort}).partition.group_count, 400);
}

TEST(Regions, RecoverPlantedRegionsOfUnequalSize) {
  RegionProblem problem = make_grid_problem(24, 24, /*is_queen=*/true);
  Partition expected{.group_count = 3};
  for (const Point point : problem.sites.points) {
    const bool is_in_disk = std::hypot(point.x - 15, point.y - 12) < 4.5;
    expected.labels.push_back(is_in_disk ? 2 : static_cast<int>(point.x < 6));
    problem.z(expected.get_unit_count() - 1, expected.labels.back()) += 10;
  }
  for (const double compactness : {0.0, 1.0}) {
    EXPECT_EQ(problem.solve({.region_count = 3, .compactness = compactness, .effort = kLowEffort}).partition, expected);
  }
}

TEST(Regions, DoNotDependOnCornerContactsByDefault) {
  const RegionProblem problem = make_grid_problem(20, 20, /*is_queen=*/true);
  const auto rook_links = make_grid_problem(20, 20).links;
  const Partition compact = problem.solve({.region_count = 12, .effort = kLowEffort}).partition;
  EXPECT_LE(count_pieces(compact, rook_links), 16);
  const Partition frayed = problem.solve({.region_count = 12, .compactness = 0, .effort = kLowEffort}).partition;
  EXPECT_GT(count_pieces(frayed, rook_links), 50);
}

TEST(Regions, DoNotIsolateOutlierByDefault) {
  RegionProblem problem = make_grid_problem(15, 15);
  problem.z(112, 0) = 8;
  EXPECT_GT(problem.solve({.region_count = 5, .effort = kLowEffort}).partition.count_group_sizes().back(), 5);
}

TEST(Regions, DoNotDependOnScaleOfValues) {
  RegionProblem problem = make_grid_problem(12, 12);
  const RegionOptions options{.region_count = 6, .min_bound = 20, .effort = kLowEffort};
  const Partition expected = problem.solve(options).partition;
  for (const double factor : {0x1p-100, 0x1p200}) {
    problem.z *= factor;
    EXPECT_EQ(problem.solve(options).partition, expected);
  }
}

TEST(Regions, AreCompactForConstantValues) {
  RegionProblem problem = make_grid_problem(16, 8);
  problem.z.setConstant(3);
  EXPECT_THAT(problem.solve({.region_count = 2, .effort = kLowEffort}).partition.count_group_sizes(),
              ElementsAre(64, 64));
}

TEST(Regions, UseLinksInEitherDirection) {
  const RegionProblem problem = make_random_problem(60, 0, 1);
  const Graph graph = build_knn_graph(problem.sites, 4);
  ASSERT_NE(graph, symmetrize_graph(graph));
  const RegionOptions options{.region_count = 4, .effort = kLowEffort};
  EXPECT_EQ(find_regions(problem.z, graph, problem.sites, {}, options).partition,
            find_regions(problem.z, symmetrize_graph(graph), problem.sites, {}, options).partition);
}

TEST(Regions, AreConnectedThroughHubs) {
  RegionProblem problem = make_grid_problem(1000, 1);
  problem.links.resize(500);
  for (int unit = 1; unit < 1000; ++unit) problem.links.emplace_back(unit % 3 == 0 ? 0 : 1, unit);
  solve_and_validate(problem, {.region_count = 30, .effort = 0.05});
  solve_and_validate(problem, {.min_bound = 10, .effort = 0.05});
}

TEST(Regions, DoNotDependOnThreadCount) {
  const RegionProblem problem = make_grid_problem(25, 20);
  for (RegionOptions options : {RegionOptions{.region_count = 4}, {.region_count = 50}, {.min_bound = 9}}) {
    options.effort = kLowEffort;
    EXPECT_EQ(problem.solve(options, Execution(3)).partition, problem.solve(options).partition);
  }
}

TEST(Regions, ReportProgressAndThrowOnCancellation) {
  const RegionProblem problem = make_grid_problem(15, 15);
  std::atomic<double> progress = 0;
  const Execution execution(2, {.is_cancelled = [&] { return progress > 0.5; },
                                .on_progress = [&](double fraction) { progress = fraction; }});
  EXPECT_THROW(std::ignore = problem.solve({.region_count = 4}, execution), Cancelled);
  EXPECT_LT(progress, 0.7);
}

TEST(RegionBound, IsReachedWithoutAnySurplus) {
  const RegionProblem problem = make_grid_problem(20, 15);
  solve_and_validate(problem, {.region_count = 12, .min_bound = 25, .effort = kLowEffort});
  const RegionResult result = solve_and_validate(problem, {.min_bound = 10, .effort = kLowEffort});
  EXPECT_EQ(result.partition.group_count, 30);
  EXPECT_EQ(result.max_region_count, 30);
}

TEST(RegionBound, IsReachedWhenTightWithMostlyZeroValues) {
  RegionProblem problem = make_grid_problem(25, 25);
  problem.bound_values = make_normal_matrix(625, 1, 2).array().max(0.5) - 0.5;
  const double min_bound = 0.98 * problem.bound_values.sum() / 10;
  solve_and_validate(problem, {.region_count = 10, .min_bound = min_bound, .effort = kLowEffort});
}

TEST(RegionBound, ToleratesOnlyRoundingOfSum) {
  for (const int unit_count : {10, 30}) {
    RegionProblem problem = make_grid_problem(unit_count, 1);
    problem.bound_values = Vector{{0.7, 0.1}}.replicate(unit_count / 2, 1);
    EXPECT_EQ(problem.solve({.min_bound = 0.8}).partition.group_count, unit_count / 2);
    EXPECT_EQ(problem.get_suggested_bound({.region_count = unit_count / 2, .min_bound = 0.8 + 1e-10}), 0.8);
  }
}

TEST(RegionBound, SuggestsTotalRoundedDownForMaxP) {
  RegionProblem problem = make_grid_problem(5, 4);
  problem.bound_values.setConstant(1.0 / 3);
  EXPECT_EQ(problem.get_suggested_bound({.min_bound = 7}), 6.66666);
  problem.bound_values.setConstant(123'456'789);
  EXPECT_EQ(problem.get_suggested_bound({.min_bound = 2'469'135'781}), 2'469'135'780);
}

TEST(RegionBound, SuggestsOptimumForEqualValues) {
  EXPECT_EQ(make_grid_problem(6, 5).get_suggested_bound({.region_count = 7, .min_bound = 1000}), 4);
}

TEST(RegionBound, SuggestsBoundThatSucceeds) {
  for (int seed = 0; seed < 6; ++seed) {
    RegionProblem problem = make_random_problem(10 + 2 * seed, seed, seed);
    problem.links.erase(problem.links.begin(), problem.links.begin() + seed % 3 + 1);
    problem.bound_values *= std::pow(1e5, seed - 2) / 7;
    RegionOptions options{.region_count = 4, .min_bound = problem.bound_values.sum(), .effort = kLowEffort};
    options.min_bound = problem.get_suggested_bound(options);
    solve_and_validate(problem, options);
  }
}

TEST(RegionBound, ThrowsOnInvalidInput) {
  RegionProblem problem = make_grid_problem(5, 4);
  expect_input_error([&] { return problem.solve({.region_count = 21}); }, RegionErrorCode::kTooManyRegions,
                     "21 regions cannot be made from 20 features");
  problem.bound_values.setZero();
  expect_input_error([&] { return problem.solve({.min_bound = 1}); }, RegionErrorCode::kTooFewPositiveBoundValues,
                     "0 features have");
  problem.bound_values(3) = -2;
  expect_input_error([&] { return problem.solve({.min_bound = 1}); }, RegionErrorCode::kNegativeBoundValue, "got -2");
}

/// Returns grids of 40 and 20 units, and the islands 60, which is nearest to unit 7, and 61, nearest to unit 44.
RegionProblem make_archipelago() {
  RegionProblem problem = make_grid_problem(8, 5);
  append_grid(problem, 5, 4, 30);
  append_grid(problem, 1, 1, 10);
  append_grid(problem, 1, 1, 38);
  return problem;
}

TEST(RegionBridges, JoinPartsBelowBoundToNearestUnit) {
  RegionProblem problem = make_archipelago();
  EXPECT_THAT(solve_and_validate(problem, {.min_bound = 10}).bridges, ElementsAre(Pair(60, 7), Pair(61, 44)));
  problem.bound_values(60) = 10;
  EXPECT_THAT(solve_and_validate(problem, {.min_bound = 10}).bridges, ElementsAre(Pair(61, 44)));
}

TEST(RegionBridges, JoinSmallPartsWithoutBound) {
  const RegionResult result = solve_and_validate(make_archipelago(), {.region_count = 4});
  EXPECT_THAT(result.bridges, ElementsAre(Pair(60, 7), Pair(61, 44)));
}

TEST(RegionBridges, NameEachPartOfChainOnce) {
  // The island 40 lies between the mainland and a pair of units, and is nearer to the pair.
  RegionProblem problem = make_grid_problem(8, 5);
  append_grid(problem, 1, 1, 12);
  append_grid(problem, 2, 1, 14);
  EXPECT_THAT(solve_and_validate(problem, {.region_count = 1}).bridges, ElementsAre(Pair(41, 40), Pair(40, 7)));
}

TEST(RegionBridges, JoinLargePartsOnlyIfThereAreTooFewRegions) {
  const RegionProblem problem = make_archipelago();
  EXPECT_THAT(solve_and_validate(problem, {.region_count = 2}).partition.count_group_sizes(), ElementsAre(41, 21));
  EXPECT_THAT(solve_and_validate(problem, {.region_count = 1}).bridges,
              ElementsAre(Pair(60, 7), Pair(61, 44), Pair(40, 60)));
}

TEST(RegionBridges, OmitLinkBetweenTwoRegions) {
  RegionProblem problem = make_archipelago();
  problem.z(60, 0) = 100;
  problem.z(61, 0) = -100;
  EXPECT_THAT(solve_and_validate(problem, {.region_count = 4, .compactness = 0}).bridges, IsEmpty());
}

TEST(Regions, HaveLowerWssThanLibgeodaOnGuerry) {
  const Shapes shapes = read_sample("guerry.gpkg").get_shapes();
  const RowMatrix z = read_sample_z_scores("guerry");
  const RegionResult result = find_regions(z, build_contiguity_graph(shapes).graph, compute_centroids(shapes), {},
                                           {.region_count = 5, .compactness = 0});
  // This is the WSS of AZP with simulated annealing, the lowest of libgeoda's methods.
  EXPECT_LT(compute_region_wss(z, result.partition), 283.76);
}

}  // namespace
}  // namespace indicarta::testing
