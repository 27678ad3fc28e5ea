#include "core/neighbors/distance_band.h"

#include <format>
#include <numbers>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/neighbors/neighbor_error_code.h"
#include "tests/support/input_errors.h"

namespace indicarta::testing {
namespace {

double compute_haversine_distance(Point a, Point b) {
  constexpr double kRadians = std::numbers::pi / 180;
  const double haversine =
      std::pow(std::sin((a.y - b.y) * kRadians / 2), 2) +
      std::cos(a.y * kRadians) * std::cos(b.y * kRadians) * std::pow(std::sin((a.x - b.x) * kRadians / 2), 2);
  return 2 * Sites::kEarthRadius * std::asin(std::sqrt(haversine));
}

Graph link_all_pairs_within(const Sites& sites, double distance) {
  Graph graph;
  for (int unit = 0; unit < sites.size(); ++unit) {
    for (int other = 0; other < sites.size(); ++other) {
      const Point a = sites.points[unit];
      const Point b = sites.points[other];
      const double length = sites.geographic ? compute_haversine_distance(a, b) : std::hypot(a.x - b.x, a.y - b.y);
      if (other != unit && length <= distance) graph.column_indices.push_back(other);
    }
    graph.row_offsets.push_back(graph.get_link_count());
  }
  return graph;
}

Index count_islands(const Graph& graph) {
  return std::ranges::count(make_index_range(graph.get_unit_count()), 0,
                            [&](int unit) { return graph.get_degree(unit); });
}

TEST(DistanceBand, EqualsBruteForceOnPlaneAndSphere) {
  Random random(1);
  for (const bool geographic : {false, true}) {
    Sites sites{.points = std::vector<Point>(150), .geographic = geographic};
    for (Point& point : sites.points) point = {10.0 * random.next_index(36) - 180, 10.0 * random.next_index(17) - 80};
    for (const double distance : {0.0, 10.0, 50.0, 1e3}) {
      const double scaled_distance = geographic ? distance * 1e5 : distance;
      EXPECT_EQ(build_distance_graph(sites, scaled_distance, Execution(2)),
                link_all_pairs_within(sites, scaled_distance))
          << geographic << " " << distance;
    }
  }
}

TEST(DistanceBand, AutomaticDistanceIsMinimalAndSurvivesPrinting) {
  Random random(2);
  for (const double scale : {1e-7, 1e-3, 1.0, 1e2, 1e4, 1e6, 1e12, 0.5}) {
    SCOPED_TRACE(scale);
    Sites sites{.points = std::vector<Point>(40), .geographic = scale == 0.5};
    for (Point& point : sites.points) {
      point = {scale * random.next_index(1 << 30) / 1e7, scale * random.next_index(1 << 30) / 1e7};
    }
    const double distance = round_up_distance(find_most_remote_unit(sites).distance);
    EXPECT_EQ(count_islands(build_distance_graph(sites, distance)), 0);
    EXPECT_GT(count_islands(build_distance_graph(sites, distance * (1 - 2e-6))), 0);
    EXPECT_EQ(std::stod(format_significant(distance, 10)), distance);
    if (distance >= 1) {
      EXPECT_EQ(std::stod(std::format("{:.6f}", distance)), distance);
    }
  }
}

TEST(DistanceBand, LinksAllTiesOfGridWithRoundingErrors) {
  Sites sites;
  for (int unit = 0; unit < 100; ++unit)
    sites.points.push_back({4321000.7 + 0.1 * (unit % 10), 5e6 + 0.1 * (unit / 10 % 10)});
  EXPECT_EQ(build_distance_graph(sites, 0.1).get_link_count(), 2 * 180);
  EXPECT_EQ(round_up_distance(100 + 1e-12), 100);
}

TEST(DistanceBand, ThrowsOnTooManyPairs) {
  Sites sites{.points = std::vector<Point>(5000)};
  sites.points.back() = {1e6, 0};
  EXPECT_EQ(find_most_remote_unit(sites).unit, 4999);
  expect_input_error([&] { return build_distance_graph(sites, 1e6); }, NeighborErrorCode::kTooManyDistancePairs,
                     "pairs of features are within the distance");
}

}  // namespace
}  // namespace indicarta::testing
