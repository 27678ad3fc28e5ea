#include "core/neighbors/knn.h"

#include <gmock/gmock.h>

#include "core/autocorrelation/moran.h"
#include "core/base/errors.h"
#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;

std::vector<int> list_units(std::span<const Neighbor> neighbors) {
  std::vector<int> units(neighbors.size());
  std::ranges::transform(neighbors, units.begin(), &Neighbor::unit);
  return units;
}

void expect_equal_to_brute_force(const Sites& sites) {
  const SiteIndex index(sites);
  std::vector<Position> positions(sites.size());
  std::ranges::transform(sites.points, positions.begin(), [&](Point point) { return sites.get_position(point); });
  std::vector<Neighbor> neighbors;
  for (Index unit = 0; unit < sites.size(); unit += 7) {
    std::vector<Neighbor> expected;
    expected.reserve(positions.size());
    for (int other = 0; other < sites.size(); ++other) {
      expected.push_back({compute_squared_chord(positions[unit], positions[other]), other});
    }
    std::ranges::sort(expected);
    for (const Index neighbor_count : {0, 1, 6, 40, 300, 5000}) {
      index.find_nearest(positions[unit], neighbor_count, neighbors);
      ASSERT_EQ(list_units(neighbors), list_units(std::span(expected).first(std::min(neighbor_count, sites.size()))))
          << neighbor_count;
    }
  }
}

TEST(SiteIndex, EqualsBruteForceOnGridsAndDuplicates) {
  Random random(1);
  for (const int grid_size : {1, 4, 25}) {
    Sites sites{.points = std::vector<Point>(600)};
    for (Point& point : sites.points) {
      point = {1.0 * random.next_index(grid_size),
               (random.next_index(2) == 0 ? -1.0 : 1.0) * random.next_index(grid_size)};
    }
    expect_equal_to_brute_force(sites);
  }
}

TEST(SiteIndex, EqualsBruteForceOnSphere) {
  Random random(2);
  Sites sites{.points = std::vector<Point>(600), .geographic = true};
  for (Point& point : sites.points) point = {360 * random.next_uniform() - 180, 180 * random.next_uniform() - 90};
  expect_equal_to_brute_force(sites);
}

class KnnGraphOfSample : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Layers, KnnGraphOfSample,
                         ::testing::Values("guerry", "georgia", "dublin", "rome", "us_counties"),
                         [](const auto& info) { return info.param; });

TEST_P(KnnGraphOfSample, MatchesReferenceLists) {
  SKIP_WITHOUT(GetParam() + "_neighbours.csv");
  const Sites sites = compute_centroids(read_sample(GetParam() + ".gpkg").get_shapes());
  EXPECT_EQ(build_knn_graph(sites, 5, Execution(3)), read_reference_graph(GetParam(), "knn5"));
}

TEST(KnnGraph, CrossesAntimeridian) {
  EXPECT_THAT(build_knn_graph({.points = {{179.9, 0}, {178, 0}, {-179.9, 0}}, .geographic = true}, 1).column_indices,
              ElementsAre(2, 0, 0));
}

TEST(KnnGraph, SamplesCoincidentPointsUniformly) {
  constexpr int kUnitCount = 100'000;
  const Graph graph = build_knn_graph({.points = std::vector<Point>(kUnitCount)}, 5, Execution(2));
  std::vector<int> in_degrees(kUnitCount);
  for (const int other : graph.column_indices) ++in_degrees[other];
  EXPECT_LT(std::ranges::max(in_degrees), 25);
  EXPECT_LT(std::abs(compute_morans_i(Vector::LinSpaced(kUnitCount, 0, 1), graph).z), 3);
}

TEST(KnnGraph, SamplesDistinctUnitsAtNearestDistances) {
  Random random(3);
  Sites sites{.points = std::vector<Point>(200)};
  for (Point& point : sites.points) point = {1.0 * random.next_index(6), 1.0 * random.next_index(6)};
  for (const int neighbor_count : {1, 4, 13, 199}) {
    const Graph graph = build_knn_graph(sites, neighbor_count);
    for (int unit = 0; unit < sites.size(); ++unit) {
      std::vector<double> expected;
      std::vector<double> actual;
      for (int other = 0; other < sites.size(); ++other) {
        const double distance = sites.compute_distance(sites.points[unit], sites.points[other]);
        if (other != unit) expected.push_back(distance);
        if (other != unit && graph.has_link(unit, other)) actual.push_back(distance);
      }
      std::ranges::sort(expected);
      std::ranges::sort(actual);
      expected.resize(neighbor_count);
      ASSERT_EQ(actual, expected);
    }
  }
}

TEST(KnnGraph, ThrowsOnTooFewUnits) {
  EXPECT_THROW(static_cast<void>(build_knn_graph({.points = {{0, 0}, {1, 0}}}, 2)), InputError);
}

TEST(KnnGraph, ThrowsOnHugeCoordinate) {
  EXPECT_THROW(static_cast<void>(build_knn_graph({.points = {{0, 0}, {1e200, 0}}}, 1)), InputError);
}

}  // namespace
}  // namespace indicarta::testing
