#include <gmock/gmock.h>

#include "core/neighbors/contiguity.h"
#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

const OpenRing kSquare = make_rectangle(0, 0, 10, 10);

std::string classify_planar_contact(double tolerance, const std::vector<OpenRing>& shells) {
  return classify_contact(make_shapes(shells), tolerance);
}

std::string classify_geographic_contact(double tolerance_meters, const std::vector<OpenRing>& shells) {
  Shapes shapes = make_shapes(shells);
  shapes.geographic = true;
  return classify_contact(shapes, tolerance_meters);
}

TEST(GapTolerance, DefaultsToFractionOfMedianArea) {
  const WktList wkt = {format_polygon(make_rectangle(0, 0, 1, 1)),
                       format_multipolygon({{make_rectangle(0, 0, 5, 5), make_rectangle(1, 1, 4, 4)}}),
                       format_polygon(make_rectangle(0, 0, 90, 90))};
  EXPECT_DOUBLE_EQ(build_contiguity_graph(parse_shapes(wkt)).tolerance, 4e-4);
  Shapes cell = make_shapes({make_rectangle(10, 59.5, 12, 60.5)});
  cell.geographic = true;
  EXPECT_NEAR(build_contiguity_graph(cell).tolerance, 11.1195, 1e-4);
}

TEST(GapTolerance, ClosesGapsUpToItsValueAtAnyVertexDensity) {
  for (const int piece_count : {1, 3, 500}) {
    SCOPED_TRACE(piece_count);
    const auto classify_shell = [&](const OpenRing& shell) {
      return classify_planar_contact(0.1, {densify_ring(kSquare, piece_count), densify_ring(shell, piece_count)});
    };
    EXPECT_EQ(classify_shell(make_rectangle(10.09, 0, 20, 10)), "rook");
    EXPECT_EQ(classify_shell(make_rectangle(10.11, 0, 20, 10)), "none");
    EXPECT_EQ(classify_shell(make_rectangle(10.09, 4, 20, 5)), "rook");
    EXPECT_EQ(classify_shell({{10, 0}, {20, 0}, {20, 10}, {10, 10}, {10.05, 5}}), "rook");
    EXPECT_EQ(classify_shell(make_rectangle(10.07, 10.07, 20, 20)), "queen");
    EXPECT_EQ(classify_shell(make_rectangle(10.08, 10.08, 20, 20)), "none");
    EXPECT_EQ(classify_shell(make_rectangle(10, 10, 20, 20)), "queen");
    EXPECT_EQ(classify_shell(make_rectangle(10.01, 9.95, 20, 20)), "queen");
    EXPECT_EQ(classify_shell(make_rectangle(10.01, 9.85, 20, 20)), "rook");
    EXPECT_EQ(classify_shell({{10.01, 5}, {14, -3}, {14, 13}}), "queen");
  }
}

TEST(GapTolerance, TreatsThinWedgeAsCorner) {
  EXPECT_EQ(classify_planar_contact(0.01, {kSquare, {{10, 0}, {20, 0}, {10.1, 10}}}), "queen");
}

TEST(GapTolerance, RookRequiresSlopeOfAtMostOneQuarter) {
  // The side from y = 5 to 5.3 is within the tolerance at both ends, and has a slope of 0.2 or 0.3.
  EXPECT_EQ(classify_planar_contact(0.1, {kSquare, {{10.005, 5}, {20, 5}, {10.065, 5.3}}}), "rook");
  EXPECT_EQ(classify_planar_contact(0.1, {kSquare, {{10.005, 5}, {20, 5}, {10.095, 5.3}}}), "queen");
}

TEST(GapTolerance, RookMeasuresWidthPerpendicularToSmallerPolygon) {
  // The other side has a slope of 0.21. At x = 30 it is 20.3 above the smaller polygon, but only 19.9 away from it.
  const std::vector<OpenRing> shells = {make_rectangle(0, -1, 30, 0), {{0, 14}, {30, 20.3}, {30, 90}, {0, 90}}};
  EXPECT_EQ(classify_planar_contact(20, shells), "queen");
  EXPECT_EQ(classify_planar_contact(20.4, shells), "rook");
}

TEST(GapTolerance, DoesNotApplyToSharedBoundary) {
  // The gap between the first two is closed at both ends, and is then filled by strips with T-junctions.
  std::vector<OpenRing> shells = {kSquare, make_rectangle(10.01, 0, 20, 10), make_rectangle(-5, 10, 25, 15),
                                  make_rectangle(-5, -5, 25, 0)};
  EXPECT_EQ(classify_planar_contact(0.1, shells), "rook");
  shells.push_back(make_rectangle(10, 0, 10.01, 6));
  EXPECT_EQ(classify_planar_contact(0.1, shells), "rook");
  shells.push_back(make_rectangle(10, 6, 10.01, 10));
  EXPECT_EQ(classify_planar_contact(0.1, shells), "none");
}

TEST(GapTolerance, ShrinkingGridCellsChangesNoLink) {
  for (const ContiguityRule rule : {ContiguityRule::kQueen, ContiguityRule::kRook}) {
    const Graph expected = build_contiguity_graph(make_shapes(make_grid_cells(12)), {.rule = rule}).graph;
    EXPECT_EQ(expected.get_link_count(), 4 * 12 * 11 + (rule == ContiguityRule::kQueen ? 4 * 11 * 11 : 0));
    for (const double shrunk_share : {0.05, 0.5, 1.0}) {
      Random random(7);
      const auto draw_gap = [&] { return 3e-5 * random.next_uniform(); };
      std::vector<OpenRing> cells = make_grid_cells(12);
      for (OpenRing& cell : cells) {
        if (random.next_uniform() >= shrunk_share) continue;
        const Box box = {{cell[0].x + draw_gap(), cell[0].y + draw_gap()},
                         {cell[2].x - draw_gap(), cell[2].y - draw_gap()}};
        cell = make_rectangle(box.low.x, box.low.y, box.high.x, box.high.y);
      }
      EXPECT_EQ(build_contiguity_graph(make_shapes(cells), {.rule = rule}, Execution(2)).graph, expected)
          << shrunk_share;
    }
  }
}

TEST(GapTolerance, LargeValueAddsNoInteriorLinks) {
  const Graph exact_graph = build_queen_grid_graph(9);
  const Graph graph = build_contiguity_graph(make_shapes(make_grid_cells(9)), {.tolerance = 2.5}).graph;
  for (int cell = 0; cell < 81; ++cell) {
    const bool is_interior = exact_graph.get_degree(cell) == 8;
    EXPECT_EQ(graph.get_degree(cell) == exact_graph.get_degree(cell), is_interior) << cell;
  }
}

TEST(GapTolerance, LargeValueAddsNoInteriorLinksAtTJunctions) {
  constexpr int kCellsPerSide = 30;
  const Graph graph =
      build_contiguity_graph(make_shapes(make_staggered_cells(kCellsPerSide)), {.tolerance = 1e6}).graph;
  for (int row = 1; row < kCellsPerSide - 1; ++row) {
    for (int column = 1; column < kCellsPerSide - 1; ++column)
      ASSERT_EQ(graph.get_degree(row * kCellsPerSide + column), 6);
  }
}

TEST(GapTolerance, ValueBeyondLayerExtentLinksAllBorderCells) {
  constexpr int kCellsPerSide = 150;
  constexpr Index kBorderCellCount = 4 * (kCellsPerSide - 1);
  const Shapes shapes = make_shapes(make_grid_cells(kCellsPerSide));
  const Graph queen = build_contiguity_graph(shapes, {.tolerance = 1e6}, Execution(2)).graph;
  EXPECT_EQ(queen.get_degree(0), kBorderCellCount);
  EXPECT_EQ(queen.get_degree(5), kBorderCellCount + 2);
  EXPECT_EQ(queen.get_degree(kCellsPerSide + 5), 8);
  EXPECT_EQ(build_contiguity_graph(shapes, {.rule = ContiguityRule::kRook, .tolerance = 1e6}).graph,
            build_contiguity_graph(shapes, {.rule = ContiguityRule::kRook, .tolerance = 0}).graph);
}

TEST(GapTolerance, DistantSmallPolygonsChangeNoLink) {
  for (const Seed seed : {1, 2, 3, 4, 5, 6}) {
    Random random(seed);
    const auto draw_gap = [&] { return random.next_uniform() < 0.3 ? 0.15 * random.next_uniform() : 0; };
    std::vector<OpenRing> cells;
    for (const OpenRing& cell : make_grid_cells(10)) {
      if (random.next_uniform() < 0.1) continue;
      const Box box = {{cell[0].x + draw_gap(), cell[0].y + draw_gap()},
                       {cell[2].x - draw_gap(), cell[2].y - draw_gap()}};
      cells.push_back(
          densify_ring(make_rectangle(box.low.x, box.low.y, box.high.x, box.high.y), 1 << random.next_index(4)));
    }
    const auto find_links = [&](ContiguityRule rule) {
      Shapes shapes = make_shapes(cells);
      shapes.geographic = seed % 2 == 0;
      const ContiguityOptions options = {.rule = rule, .tolerance = shapes.geographic ? 11'000 : 0.1};
      return build_contiguity_graph(shapes, options, Execution(2)).graph.column_indices;
    };
    const std::vector<int> queen_links = find_links(ContiguityRule::kQueen);
    const std::vector<int> rook_links = find_links(ContiguityRule::kRook);
    for (int i = 0; i < 80; ++i) cells.push_back(make_rectangle(20 + i, 0, 20.01 + i, 0.01));
    EXPECT_EQ(find_links(ContiguityRule::kQueen), queen_links) << seed;
    EXPECT_EQ(find_links(ContiguityRule::kRook), rook_links) << seed;
  }
}

TEST(GapTolerance, RestoresSampleGraphAfterNoiseOnEveryVertex) {
  const Shapes shapes = read_sample("guerry.gpkg").get_shapes();
  Shapes noisy;
  Random random(3);
  for (Index unit = 0; unit < shapes.get_unit_count(); ++unit) {
    for (Index path = shapes.unit_offsets[unit]; path < shapes.unit_offsets[unit + 1]; ++path) {
      for (const Point& point : shapes.get_path(path)) {
        noisy.points.push_back({point.x + random.next_uniform(), point.y + random.next_uniform()});
      }
      noisy.end_path(shapes.is_hole[path]);
    }
    noisy.end_unit();
  }
  EXPECT_EQ(build_contiguity_graph(noisy).graph, read_reference_graph("guerry", "queen"));
  EXPECT_EQ(build_contiguity_graph(noisy, {.rule = ContiguityRule::kRook}).graph,
            read_reference_graph("guerry", "rook"));
}

TEST(GapTolerance, IsInMetersForGeographicCoordinates) {
  // 0.0001 degrees are 11.1 m along a meridian, and half of that along the 60th parallel.
  const OpenRing cell = make_rectangle(0, 59.99, 1, 60.01);
  EXPECT_EQ(classify_geographic_contact(6, {cell, make_rectangle(1.0001, 59.99, 2, 60.01)}), "rook");
  EXPECT_EQ(classify_geographic_contact(5, {cell, make_rectangle(1.0001, 59.99, 2, 60.01)}), "none");
  EXPECT_EQ(classify_geographic_contact(12, {cell, make_rectangle(0, 60.0101, 1, 61)}), "rook");
  EXPECT_EQ(classify_geographic_contact(11, {cell, make_rectangle(0, 60.0101, 1, 61)}), "none");
}

TEST(GapTolerance, FollowsScaleOfLongitudeAlongLongSegments) {
  // 0.001 degrees of longitude are 111 m at the equator, and 38 m at the 70th parallel.
  const std::vector<OpenRing> shells = {make_rectangle(0, 0, 1, 70), make_rectangle(1.001, 0, 2, 70)};
  EXPECT_EQ(classify_geographic_contact(40, shells), "rook");
  EXPECT_EQ(classify_geographic_contact(37, shells), "none");
}

TEST(GapTolerance, LargeValueAppliesAcrossAntimeridian) {
  const std::vector<OpenRing> islands = {make_rectangle(179, 0, 179.1, 0.1), make_rectangle(-179.1, 0, -179, 0.1),
                                         make_rectangle(0, 0, 0.1, 0.1)};
  EXPECT_EQ(classify_geographic_contact(201'000, islands), "queen");
  EXPECT_EQ(classify_geographic_contact(199'000, islands), "none");
}

TEST(GapTolerance, AntimeridianIsNoGap) {
  const OpenRing east = make_rectangle(179, 0, 180, 1);
  EXPECT_EQ(classify_geographic_contact(0, {east, make_rectangle(-180, 0, -179, 1)}), "rook");
  EXPECT_EQ(classify_geographic_contact(0, {east, make_rectangle(-180, 0.5, -179, 2)}), "rook");
  EXPECT_EQ(classify_geographic_contact(0, {east, make_rectangle(-180, 1, -179, 2)}), "queen");
  EXPECT_EQ(classify_geographic_contact(0, {east, {{-180, 0.5}, {-179, 0}, {-179, 1}}}), "queen");
  EXPECT_EQ(classify_geographic_contact(0, {east, make_rectangle(-180.8, 0.2, -180.2, 0.8)}), "rook");
  EXPECT_EQ(classify_geographic_contact(0, {east, make_rectangle(-179.99999, 0, -179, 1)}), "none");
  EXPECT_EQ(classify_geographic_contact(2, {east, make_rectangle(-179.99999, 0, -179, 1)}), "rook");
  EXPECT_EQ(classify_geographic_contact(0, {make_rectangle(359, 0, 360, 1), make_rectangle(0, 0, 1, 1)}), "rook");
  EXPECT_EQ(classify_planar_contact(0, {east, make_rectangle(-180, 0, -179, 1)}), "none");
}

}  // namespace
}  // namespace indicarta::testing
