#include "core/geometry/dissolve.h"

#include <gmock/gmock.h>

#include "core/base/partition.h"
#include "tests/core/neighbors/geos_oracle.h"
#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/layer.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;

struct UnitMeasures {
  double area = 0;
  int shell_count = 0;
  int hole_count = 0;
};

/// Also expects that `unit` is a valid multipolygon.
UnitMeasures measure_unit(const Shapes& shapes, Index unit) {
  UnitMeasures measures;
  std::vector<std::vector<OpenRing>> parts;
  for (Index path = shapes.unit_offsets[unit]; path < shapes.unit_offsets[unit + 1]; ++path) {
    const auto ring = shapes.get_path(path);
    measures.area += (shapes.is_hole[path] ? -1 : 1) * compute_ring_moments(ring).area;
    ++(shapes.is_hole[path] ? measures.hole_count : measures.shell_count);
    if (!shapes.is_hole[path]) parts.emplace_back();
    parts.back().emplace_back(ring.begin(), ring.end() - 1);
  }
  EXPECT_TRUE(parts.empty() || is_valid_in_geos(format_multipolygon(parts)));
  return measures;
}

void expect_union(const Shapes& shapes, const UnitMeasures& expected) {
  const UnitMeasures actual = measure_unit(dissolve_shapes(shapes, {make_index_range(shapes.get_unit_count())}), 0);
  EXPECT_NEAR(actual.area, expected.area, 1e-9);
  EXPECT_EQ(actual.shell_count, expected.shell_count);
  EXPECT_EQ(actual.hole_count, expected.hole_count);
}

TEST(DissolveShapes, RemovesSharedBoundaries) {
  expect_union(make_shapes(make_grid_cells(30)), {.area = 900, .shell_count = 1});
  expect_union(make_shapes(make_staggered_cells(20)), {.area = 400, .shell_count = 1});
}

TEST(DissolveShapes, KeepsHolesAndSeparateParts) {
  const Shapes dissolved = dissolve_shapes(make_shapes(make_grid_cells(3)), {{0, 1, 2, 3, 5, 6, 7, 8}, {0, 4, 8}, {}});
  EXPECT_THAT(measure_unit(dissolved, 0), ::testing::FieldsAre(8, 1, 1));
  EXPECT_THAT(measure_unit(dissolved, 1), ::testing::FieldsAre(3, 3, 0));
  EXPECT_THAT(measure_unit(dissolved, 2), ::testing::FieldsAre(0, 0, 0));
}

TEST(DissolveShapes, CountsOverlapsOnce) {
  const OpenRing square = make_rectangle(0, 0, 1000, 1000);
  expect_union(make_shapes({square, square}), {.area = 1e6, .shell_count = 1});
  expect_union(make_shapes({square, make_rectangle(1, 1, 2, 2)}), {.area = 1e6, .shell_count = 1});
  expect_union(make_shapes({square, make_rectangle(999, 0, 1001, 2)}), {.area = 1e6 + 2, .shell_count = 1});
}

TEST(DissolveShapes, RepairsInvalidPolygons) {
  expect_union(parse_shapes({"POLYGON((0 0,2 2,2 0,0 2,0 0))"}), {.area = 2, .shell_count = 2});
  expect_union(parse_shapes({"POLYGON((0 0,1 0,1 1,0 1,0 0))", "POLYGON((5 5,6 5,7 5,5 5))", "POLYGON((8 8,9 9,8 8))"}),
               {.area = 1, .shell_count = 1});
}

TEST(DissolveShapes, GivesEachRandomGroupTheAreaOfItsCells) {
  for (const auto& cells : {make_grid_cells(25), make_staggered_cells(25)}) {
    Random random(4);
    std::vector<std::vector<int>> groups(2);
    for (int cell = 0; cell < std::ssize(cells); ++cell) groups[random.next_uniform() < 0.7 ? 0 : 1].push_back(cell);
    const Shapes dissolved = dissolve_shapes(make_shapes(cells), groups, Execution(3));
    EXPECT_EQ(dissolved.points, dissolve_shapes(make_shapes(cells), groups).points);
    for (const int group : {0, 1}) EXPECT_NEAR(measure_unit(dissolved, group).area, groups[group].size(), 1e-9);
  }
}

TEST(DissolveShapes, CollectsPoints) {
  const Shapes dissolved = dissolve_shapes(parse_shapes({"POINT(0 1)", "POINT(2 3)", "POINT(4 5)"}), {{0, 2}, {1}});
  EXPECT_EQ(dissolved.kind, ShapeKind::kPoints);
  EXPECT_THAT(dissolved.get_unit_points(0), ElementsAre(Point{0, 1}, Point{4, 5}));
  EXPECT_THAT(dissolved.get_unit_points(1), ElementsAre(Point{2, 3}));
}

}  // namespace
}  // namespace indicarta::testing
