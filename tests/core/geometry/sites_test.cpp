#include "core/geometry/sites.h"

#include <numbers>

#include "core/base/partition.h"
#include "core/geometry/antimeridian.h"
#include "tests/core/neighbors/geos_oracle.h"
#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

void expect_near(Point actual, Point expected, double tolerance) {
  EXPECT_NEAR(actual.x, expected.x, tolerance);
  EXPECT_NEAR(actual.y, expected.y, tolerance);
}

Point compute_wkt_centroid(const std::string& wkt, bool geographic = false) {
  Shapes shapes = parse_shapes({wkt});
  shapes.geographic = geographic;
  return compute_centroids(shapes).points[0];
}

TEST(Centroids, MatchGeos) {
  WktList wkt = read_sample("guerry.gpkg").wkt;
  wkt.push_back(
      format_multipolygon({{make_rectangle(0, 0, 9, 9), make_rectangle(1, 1, 4, 3)}, {make_rectangle(30, 5, 20, 8)}}));
  const Sites sites = compute_centroids(parse_shapes(wkt));
  for (std::size_t i = 0; i < wkt.size(); ++i) expect_near(sites.points[i], compute_geos_centroid(wkt[i]), 1e-7);
}

TEST(Centroids, AverageMultipointVertices) {
  expect_near(compute_wkt_centroid("MULTIPOINT ((0 0), (3 0), (0 6))"), {1, 2}, 1e-15);
}

TEST(Centroids, MatchReferenceValues) {
  const Sites sites = compute_centroids(read_sample("georgia.gpkg").sort_by_field("AreaKey").get_shapes());
  const RowMatrix expected = read_sample("georgia_centroids.csv").sort_by_field("AreaKey").get_matrix({"x", "y"});
  ASSERT_EQ(sites.size(), expected.rows());
  for (Index i = 0; i < sites.size(); ++i) expect_near(sites.points[i], {expected(i, 0), expected(i, 1)}, 1e-7);
}

TEST(Centroids, StayWithinDegeneratePolygons) {
  for (const OpenRing& ring : {OpenRing{{0, 0}, {4, 4}, {4, 0}, {0, 4}}, OpenRing{{0, 0}, {4, 4}, {4, 0}, {0, 3.999}},
                               OpenRing{{0, 0}, {4, 4}, {2, 2}}}) {
    expect_near(compute_wkt_centroid(format_polygon(ring)), {2, 2}, 0.5);
  }
}

TEST(Centroids, AreFiniteForHugeCoordinates) {
  EXPECT_TRUE(std::isfinite(compute_wkt_centroid(format_polygon(make_rectangle(-1.5e308, 0, 1.5e308, 1e308))).x));
}

TEST(Centroids, CombinePartsAcrossAntimeridian) {
  const OpenRing east = make_rectangle(177, 0, 180, 2);
  const OpenRing west = make_rectangle(-180, 0, -179, 2);
  expect_near(compute_wkt_centroid(format_multipolygon({{east}, {west}}), /*geographic=*/true), {179, 1}, 1e-12);
  expect_near(compute_wkt_centroid(format_multipolygon({{west}, {east}}), /*geographic=*/true), {179, 1}, 1e-12);
  expect_near(compute_wkt_centroid(
                  format_multipolygon({{make_rectangle(178, 0, 180, 0.5)}, {make_rectangle(-180, 0, -179, 5)}}),
                  /*geographic=*/true),
              {-179.75, 2.125}, 1e-12);
  expect_near(compute_wkt_centroid("MULTIPOINT ((179 0), (-177 2))", /*geographic=*/true), {-179, 1}, 1e-12);
  expect_near(compute_wkt_centroid(format_polygon(make_rectangle(-170, 0, 150, 2)), /*geographic=*/true), {-10, 1},
              1e-12);
}

TEST(Sites, ComputeGreatCircleDistances) {
  const Sites sites{.geographic = true};
  const double meters_per_degree = Sites::kEarthRadius * std::numbers::pi / 180;
  EXPECT_NEAR(sites.compute_distance({179.5, 0}, {-179.5, 0}), meters_per_degree, 1e-6);
  EXPECT_NEAR(sites.compute_distance({10, 89}, {-170, 89}), 2 * meters_per_degree, 1e-6);
  EXPECT_NEAR(sites.compute_distance({0, 45}, {90, 45}), 60 * meters_per_degree, 1e-6);
  EXPECT_NEAR(sites.convert_chord_to_distance(sites.convert_distance_to_chord(5e6)), 5e6, 1e-6);
}

TEST(Sites, ComputePlanarDistances) { EXPECT_EQ(Sites().compute_distance({1, 1}, {4, 5}), 5); }

TEST(HilbertKeys, VisitAdjacentGridCellsConsecutively) {
  std::vector<Point> cells;
  for (const OpenRing& square : make_grid_cells(32)) cells.push_back(square[0]);
  const auto keys = compute_hilbert_keys(cells);
  std::vector<int> order = make_index_range(std::ssize(cells));
  std::ranges::sort(order, {}, [&](int cell) { return keys[cell]; });
  for (std::size_t i = 1; i < order.size(); ++i) {
    ASSERT_EQ(Sites().compute_distance(cells[order[i - 1]], cells[order[i]]), 1) << i;
  }
}

TEST(HilbertKeys, DoNotOverflow) {
  const auto extreme_keys = compute_hilbert_keys(std::vector<Point>{{-1.7e308, 0}, {1.7e308, 0}});
  EXPECT_LT(extreme_keys[0], extreme_keys[1]);
}

Shapes parse_and_unwrap(const std::string& wkt) {
  Shapes shapes = parse_shapes({wkt});
  shapes.geographic = true;
  unwrap_rings(shapes, 0);
  return shapes;
}

TEST(UnwrapRings, MakesJumpsContinuous) {
  const auto expect_unwrapped = [](const std::string& wkt, const std::string& expected_wkt) {
    EXPECT_EQ(parse_and_unwrap(wkt).points, parse_shapes({expected_wkt}).points) << wkt;
  };
  expect_unwrapped("POLYGON((179 0,-179 0,-179 1,179 1,179 0))", "POLYGON((-181 0,-179 0,-179 1,-181 1,-181 0))");
  expect_unwrapped("POLYGON((-179 0,-179 1,180 1,-179 0))", "POLYGON((-179 0,-179 1,-180 1,-179 0))");
  expect_unwrapped("POLYGON((359 0,1 0,1 1,359 0))", "POLYGON((-1 0,1 0,1 1,-1 0))");
  expect_unwrapped("POLYGON((179 0,180 0,-180 0,-179 0,-180 1,180 1,179 0))",
                   "POLYGON((-181 0,-180 0,-180 0,-179 0,-180 1,-180 1,-181 0))");
  expect_unwrapped(
      "POLYGON((170 0,-170 0,-170 9,170 9,170 0),(171 1,172 1,172 2,171 1),(-172 1,-171 1,-171 2,-172 1))",
      "POLYGON((-190 0,-170 0,-170 9,-190 9,-190 0),(-189 1,-188 1,-188 2,-189 1),(-172 1,-171 1,-171 2,-172 1))");
}

TEST(UnwrapRings, KeepsPolarRingsAndWorldWideBoxes) {
  for (const std::string wkt :
       {"POLYGON((-180 -90,180 -90,180 90,-180 90,-180 -90))", "POLYGON((-180 0,180 0,180 1,-180 1,-180 0))",
        "POLYGON((-179.9 -60,179.9 -60,179.9 80,-179.9 80,-179.9 -60))", "POLYGON((-100 0,100 0,100 1,-100 1,-100 0))",
        "POLYGON((-180 -90,180 -90,180 -70,60 -65,-60 -72,-180 -70,-180 -90))",
        "POLYGON((-170 80,-60 81,60 82,170 83,-170 80))"}) {
    EXPECT_EQ(parse_and_unwrap(wkt).points, parse_shapes({wkt}).points) << wkt;
  }
}

}  // namespace
}  // namespace indicarta::testing
