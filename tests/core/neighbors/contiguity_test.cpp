#include "core/neighbors/contiguity.h"

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/neighbors/neighbor_error_code.h"
#include "tests/core/neighbors/geos_oracle.h"
#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Property;
using ::testing::Throws;
using ::testing::ThrowsMessage;

constexpr ContiguityOptions kExactQueen = {.rule = ContiguityRule::kQueen, .tolerance = 0};
constexpr ContiguityOptions kExactRook = {.rule = ContiguityRule::kRook, .tolerance = 0};

std::string classify_exact_contact(const WktList& wkt) { return classify_contact(parse_shapes(wkt), 0); }

void expect_equal_to_geos(const WktList& wkt) {
  for (const ContiguityOptions& options : {kExactQueen, kExactRook}) {
    ASSERT_EQ(build_contiguity_graph(parse_shapes(wkt), options).graph, build_geos_contiguity_graph(wkt, options.rule))
        << (options.rule == ContiguityRule::kQueen ? "queen " : "rook ") << ::testing::PrintToString(wkt);
  }
}

TEST(Contiguity, ClassifiesEveryKindOfContact) {
  const OpenRing shell = make_rectangle(0, 0, 10, 10);
  const std::string square = format_polygon(shell);
  const std::string square_with_hole = format_multipolygon({{shell, make_rectangle(3, 3, 7, 7)}});
  const std::vector<std::tuple<std::string, std::string, std::string>> cases = {
      {square, format_polygon(make_rectangle(0, 10, 10, 15)), "rook"},
      {square, format_polygon(make_rectangle(-5, 10, 0, 15)), "queen"},
      {square, format_polygon(make_rectangle(-0.0, -5, -5, -0.0)), "queen"},
      {square, format_polygon(make_rectangle(0, 10, 4, 15)), "rook"},
      {square, format_polygon(make_rectangle(3, 10, 6, 15)), "rook"},
      {square, format_polygon({{5, 10}, {7, 15}, {3, 15}}), "queen"},
      {square, format_polygon(densify_ring(make_rectangle(0, 10, 10, 15), 4)), "rook"},
      {square, format_polygon({{0, 10}, {5, 12}, {10, 10}, {5, 15}}), "queen"},
      {square, format_polygon(make_rectangle(0, 10.001, 10, 15)), "none"},
      {square, format_polygon(make_rectangle(0, 10 + 1e-9, 10, 15)), "none"},
      {square, format_polygon(make_rectangle(0, 9.999, 10, 15)), "rook"},
      {square, format_polygon(make_rectangle(4, 4, 6, 6)), "rook"},
      {square, format_polygon(make_rectangle(20, 0, 30, 10)), "none"},
      {square, square, "rook"},
      {square, format_polygon({{0, 0}, {5, 2}, {2, 5}}), "rook"},
      {square, format_polygon({{5, 0}, {10, 5}, {5, 10}, {0, 5}}), "rook"},
      {square, format_polygon({{0, 0}, {10, 10}, {20, -10}}), "rook"},
      {square_with_hole, format_polygon(make_rectangle(3, 3, 7, 7)), "rook"},
      {square_with_hole, format_polygon(make_rectangle(4, 4, 6, 6)), "none"},
      {square_with_hole, format_polygon(make_rectangle(2, 2, 8, 8)), "rook"},
      {square_with_hole, format_polygon({{3, 3}, {6, 4}, {4, 6}}), "queen"},
      {square_with_hole, format_polygon({{3, 3}, {1, 2}, {2, 1}}), "rook"},
      {format_multipolygon({{shell, make_rectangle(1, 1, 9, 9)}, {make_rectangle(2, 2, 8, 8)}}),
       format_polygon(make_rectangle(4, 4, 6, 6)), "rook"},
      {format_multipolygon({{shell, {{0, 5}, {8, 1}, {8, 9}}}}), format_polygon({{0, 5}, {6, 4}, {6, 6}}), "queen"},
  };
  for (const auto& [a, b, expected] : cases) {
    EXPECT_EQ(classify_exact_contact({a, b}), expected) << a << b;
    EXPECT_EQ(classify_exact_contact({b, a}), expected) << b << a;
    expect_equal_to_geos({a, b});
  }
}

TEST(Contiguity, MatchesReferenceCases) {
  const Layer cases = read_sample("contiguity_cases.csv");
  ASSERT_EQ(cases.size(), 13);
  for (Index i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(classify_exact_contact({cases.get_texts("wkt_a")[i], cases.get_texts("wkt_b")[i]}),
              cases.get_texts("geos")[i])
        << cases.get_texts("case")[i];
  }
}

class ContiguityOfSample : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Layers, ContiguityOfSample,
                         ::testing::Values("guerry", "georgia", "dublin", "rome", "us_counties"),
                         [](const auto& info) { return info.param; });

TEST_P(ContiguityOfSample, MatchesReferenceListsWithAndWithoutTolerance) {
  SKIP_WITHOUT(GetParam() + "_neighbours.csv");
  const Shapes shapes = read_sample(GetParam() + ".gpkg").get_shapes();
  const Graph queen = read_reference_graph(GetParam(), "queen");
  EXPECT_EQ(build_contiguity_graph(shapes, kExactQueen).graph, queen);
  EXPECT_EQ(build_contiguity_graph(shapes, {}, Execution(3)).graph, queen);
  if (!read_sample(GetParam() + "_neighbours.csv").has_field("rook")) return;
  const Graph rook = read_reference_graph(GetParam(), "rook");
  EXPECT_EQ(build_contiguity_graph(shapes, kExactRook).graph, rook);
  EXPECT_EQ(build_contiguity_graph(shapes, {.rule = ContiguityRule::kRook}, Execution(3)).graph, rook);
}

/// Returns a random ring, which may be invalid, on the integer lattice within `size` of `corner`.
OpenRing make_lattice_ring(Random& random, Point corner, int size) {
  OpenRing ring(3 + random.next_index(3));
  for (Point& point : ring) point = {corner.x + random.next_index(size + 1), corner.y + random.next_index(size + 1)};
  if (random.next_index(3) == 0) ring = make_rectangle(ring[0].x, ring[0].y, ring[1].x, ring[1].y);
  if (random.next_index(4) == 0) ring.insert(ring.begin(), ring.front());
  return random.next_index(4) == 0 ? densify_ring(ring, 8) : ring;
}

/// Returns a valid multipolygon on a coarse lattice, so that vertices and segments often coincide.
std::string make_lattice_polygon(Random& random, int lattice_size) {
  while (true) {
    std::vector<std::vector<OpenRing>> parts(1 + random.next_index(2));
    for (auto& rings : parts) {
      const Point corner = {1.0 * random.next_index(lattice_size), 1.0 * random.next_index(lattice_size)};
      rings = {make_lattice_ring(random, corner, 3)};
      if (random.next_index(4) == 0) {
        rings = {make_rectangle(corner.x - 1, corner.y, corner.x + 6, corner.y + 6),
                 make_lattice_ring(random, corner, 5)};
      }
    }
    std::string wkt = format_multipolygon(parts);
    if (is_valid_in_geos(wkt)) return wkt;
  }
}

TEST(Contiguity, EqualsGeosOnRandomLatticePolygons) {
  for (Seed seed = 0; seed < 60; ++seed) {
    Random random(seed);
    WktList wkt(30);
    for (auto& text : wkt) text = make_lattice_polygon(random, 4 + static_cast<int>(seed % 12));
    ASSERT_NO_FATAL_FAILURE(expect_equal_to_geos(wkt));
  }
}

TEST(Contiguity, EqualsGeosAtRoundedTJunctions) {
  for (Seed seed = 0; seed < 6; ++seed) {
    const double angle = Random(seed).next_uniform();
    std::vector<OpenRing> cells = make_staggered_cells(8);
    for (OpenRing& cell : cells) {
      for (Point& point : cell) {
        point = {4e6 + point.x * std::cos(angle) - point.y * std::sin(angle),
                 3e6 + point.x * std::sin(angle) + point.y * std::cos(angle)};
      }
    }
    EXPECT_EQ(build_contiguity_graph(make_shapes(cells), kExactQueen).graph,
              build_geos_contiguity_graph(format_polygons(cells), ContiguityRule::kQueen));
    // The default tolerance closes the gaps from rounding: 7 pairs in each of 8 rows, and 15 between adjacent rows.
    EXPECT_EQ(build_contiguity_graph(make_shapes(cells), {.rule = ContiguityRule::kRook}).graph.get_link_count(),
              2 * (7 * 8 + 15 * 7));
  }
}

TEST(Contiguity, EqualsGeosInsideAndAroundHoles) {
  std::vector<OpenRing> rings = {make_rectangle(0, 0, 50, 10)};
  for (const double left : {1, 11, 21, 31, 41}) rings.push_back(make_rectangle(left, 1, left + 8, 9));
  const WktList wkt = {format_multipolygon({rings}),
                       format_polygon(make_rectangle(3, 3, 5, 5)),       // It is isolated in a hole.
                       format_polygon({{11, 5}, {15, 3}, {15, 7}}),      // It touches a hole at a point.
                       format_polygon(make_rectangle(21, 3, 25, 7)),     // It shares a line with a hole.
                       format_polygon({{31, 5}, {30, 4}, {30, 6}}),      // It touches a hole from the interior.
                       format_polygon(make_rectangle(40, 3, 45, 7)),     // It crosses the ring of a hole.
                       format_polygon(make_rectangle(9.2, 2, 9.8, 3))};  // It lies between two holes.
  const Graph rook = build_contiguity_graph(parse_shapes(wkt), {.rule = ContiguityRule::kRook, .tolerance = 0}).graph;
  EXPECT_THAT(rook.get_neighbors(0), ::testing::ElementsAre(3, 4, 5, 6));
  EXPECT_EQ(rook, build_geos_contiguity_graph(wkt, ContiguityRule::kRook));
  EXPECT_EQ(build_contiguity_graph(parse_shapes(wkt), kExactQueen).graph,
            build_geos_contiguity_graph(wkt, ContiguityRule::kQueen));

  // Every segment of a duplicated polygon is matched by hashing, so only the last pass can find the shared line.
  WktList duplicated = wkt;
  duplicated.append_range(wkt);
  EXPECT_EQ(build_contiguity_graph(parse_shapes(duplicated), {.rule = ContiguityRule::kRook, .tolerance = 0}).graph,
            build_geos_contiguity_graph(duplicated, ContiguityRule::kRook));
}

TEST(Contiguity, FindsOverlapsOfPolygonsWhoseSegmentsAreAllShared) {
  std::vector<OpenRing> cells = make_grid_cells(7);
  for (OpenRing cell : make_grid_cells(5)) {
    for (Point& point : cell) point = {1.3 + 0.7 * point.x, 1.6 + 0.7 * point.y};
    cells.push_back(cell);
  }
  cells.push_back(cells[24]);
  cells.push_back(make_rectangle(5.4, 5.4, 5.6, 5.6));
  cells.push_back(make_rectangle(-1, -1, 9, 9));
  expect_equal_to_geos(format_polygons(cells));
}

TEST(Contiguity, FindsTJunctionBetweenDuplicatedPolygons) {
  // Hashing matches every segment with its duplicate, so only the relate pass can find the common line.
  const OpenRing left = make_rectangle(0, 0, 10, 10);
  const OpenRing right = make_rectangle(10, 3, 15, 6);
  EXPECT_EQ(classify_contact(make_shapes({left, right, left, right}), 0), "rook");
}

TEST(Contiguity, IsIndependentOfThreadCountAndUnitOrder) {
  // The cells have shared segments, T-junctions, gaps and overlaps, and span the antimeridian if they are geographic.
  Random random(5);
  std::vector<OpenRing> cells = make_grid_cells(24);
  for (OpenRing& cell : cells) {
    for (Point& point : cell) {
      if (random.next_index(4) == 0) point.x += 0.3 * random.next_uniform() - 0.15;
      if (random.next_index(4) == 0) point.y += 0.3 * random.next_uniform() - 0.15;
      point = {15 * point.x - 180, 5 * point.y - 60};
    }
    cell = densify_ring(cell, 1 + static_cast<int>(random.next_index(6)));
  }
  const std::vector<OpenRing> reversed_cells(cells.rbegin(), cells.rend());
  const int last_unit = static_cast<int>(cells.size()) - 1;
  for (const bool geographic : {false, true}) {
    for (const ContiguityRule rule : {ContiguityRule::kQueen, ContiguityRule::kRook}) {
      const auto build_graph = [&](const std::vector<OpenRing>& shells, int thread_count) {
        Shapes shapes = make_shapes(shells);
        shapes.geographic = geographic;
        return build_contiguity_graph(shapes, {.rule = rule, .tolerance = geographic ? 50'000 : 0.5},
                                      Execution(thread_count))
            .graph;
      };
      const Graph reversed_graph = build_graph(reversed_cells, 3);
      std::vector<std::pair<int, int>> pairs;
      for (int unit = 0; unit <= last_unit; ++unit) {
        for (const int neighbor : reversed_graph.get_neighbors(unit))
          pairs.emplace_back(last_unit - unit, last_unit - neighbor);
      }
      EXPECT_EQ(build_symmetric_graph(last_unit + 1, pairs), build_graph(cells, 1));
    }
  }
}

TEST(Contiguity, AcceptsEmptyLayer) { EXPECT_EQ(build_contiguity_graph({}).graph.get_unit_count(), 0); }

TEST(Contiguity, AcceptsEmptyUnit) {
  const Shapes shapes = make_shapes({make_rectangle(0, 0, 1, 1), {}, make_rectangle(1, 0, 2, 1)});
  EXPECT_THAT(build_contiguity_graph(shapes).graph.column_indices, ElementsAre(2, 0));
}

TEST(Contiguity, CanBeCancelledInEveryPass) {
  const Shapes shapes = make_shapes(make_staggered_cells(40));
  for (const double cancel_fraction : {0.1, 0.45, 0.65, 0.85}) {
    double progress = 0;
    const Execution execution(1, {.is_cancelled = [&] { return progress >= cancel_fraction; },
                                  .on_progress = [&](double fraction) { progress = fraction; }});
    EXPECT_THAT([&] { return build_contiguity_graph(shapes, {}, execution); }, Throws<Cancelled>());
    EXPECT_LT(progress, cancel_fraction + 0.1);
  }
}

auto throws_error(NeighborErrorCode code, const std::string& fragment) {
  return Throws<InputError>(AllOf(Property(&InputError::get_code<NeighborErrorCode>, code),
                                  Property(&InputError::what, HasSubstr(fragment))));
}

TEST(Contiguity, ThrowsOnNegativeTolerance) {
  EXPECT_THAT([] { return build_contiguity_graph(make_shapes(make_grid_cells(1)), {.tolerance = -1}); },
              throws_error(NeighborErrorCode::kInvalidTolerance, "got -1"));
}

TEST(Contiguity, ThrowsOnHugeCoordinate) {
  EXPECT_THAT([] { return build_contiguity_graph(make_shapes({make_rectangle(0, 0, 2 * kMaxCoordinate, 1)})); },
              ThrowsMessage<InputError>(HasSubstr("coordinate")));
}

TEST(Contiguity, ThrowsOnTooManyPairs) {
  EXPECT_THAT([] { return build_contiguity_graph(make_shapes(std::vector(20000, make_rectangle(0, 0, 1, 1)))); },
              throws_error(NeighborErrorCode::kTooManyPairs, "stacked copies"));
}

}  // namespace
}  // namespace indicarta::testing
