#include "core/data_checks/overlapping_units.h"

#include <gmock/gmock.h>

#include "core/base/random.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

void append_ring(Shapes& shapes, Point low, Point high, bool is_hole = false) {
  shapes.points.append_range(std::array{low, Point{high.x, low.y}, high, Point{low.x, high.y}});
  shapes.end_path(is_hole);
}

void append_rectangle(Shapes& shapes, Point low, Point high) {
  append_ring(shapes, low, high);
  shapes.end_unit();
}

/// Appends 10 × 10 unit squares, each enlarged by up to `max_margin`.
void append_grid(Shapes& shapes, double max_margin = 0) {
  Random random(shapes.get_unit_count());
  for (int x = 0; x < 10; ++x) {
    for (int y = 0; y < 10; ++y) {
      const double margin = max_margin * random.next_uniform();
      append_rectangle(shapes, {x - margin, y - margin}, {x + 1 + margin, y + 1.0});
    }
  }
}

std::vector<int> list_covering_units(const Shapes& shapes) {
  return find_covering_units(shapes, compute_footprints(shapes));
}

TEST(CoveringUnits, FindsEveryLevelDespiteSlightOverlaps) {
  Shapes shapes;
  append_grid(shapes, 0.05);
  EXPECT_THAT(list_covering_units(shapes), IsEmpty());
  append_rectangle(shapes, {0, 0}, {10, 10});
  append_rectangle(shapes, {0, 0}, {4, 10});
  append_rectangle(shapes, {4, 0}, {6, 1});
  EXPECT_THAT(list_covering_units(shapes), ElementsAre(100, 101, 102));
}

TEST(CoveringUnits, AcceptsHolesAndWideEnvelopes) {
  Shapes shapes;
  append_grid(shapes);
  append_ring(shapes, {-1, -1}, {11, 11});
  append_ring(shapes, {0, 0}, {10, 10}, /*is_hole=*/true);
  shapes.end_unit();
  append_ring(shapes, {-9, -9}, {-2, -2});
  append_ring(shapes, {12, 12}, {19, 19});
  shapes.end_unit();
  EXPECT_THAT(list_covering_units(shapes), IsEmpty());
}

TEST(CoveringUnits, AcceptsBuffersOfDifferentSizes) {
  Shapes scattered;
  Random random(1);
  for (int i = 0; i < 500; ++i) {
    const Point center = {30 * random.next_uniform(), 30 * random.next_uniform()};
    const double radius = 0.5 + 2.5 * random.next_uniform();
    append_rectangle(scattered, {center.x - radius, center.y - radius}, {center.x + radius, center.y + radius});
  }
  EXPECT_THAT(list_covering_units(scattered), IsEmpty());
  Shapes concentric;
  for (const double radius : {1, 2, 3, 4, 5}) append_rectangle(concentric, {-radius, -radius}, {radius, radius});
  EXPECT_THAT(list_covering_units(concentric), IsEmpty());
}

TEST(CoveringUnits, IgnoresRingThatJumpsAcrossAntimeridian) {
  Shapes shapes{.geographic = true};
  append_grid(shapes);
  append_rectangle(shapes, {179, 0}, {-179, 10});
  append_rectangle(shapes, {-180, -90}, {180, 90});
  EXPECT_THAT(list_covering_units(shapes), UnorderedElementsAre(101));
}

TEST(CoincidentUnits, GroupsCopiesThatDifferByRounding) {
  Shapes shapes;
  append_grid(shapes, 0.005);
  append_grid(shapes, 0.005);
  const Partition groups = group_coincident_units(compute_footprints(shapes), 0.02);
  EXPECT_EQ(groups.group_count, 100);
  for (int unit = 0; unit < 100; ++unit) EXPECT_EQ(groups.labels[unit], groups.labels[unit + 100]);
}

TEST(CoincidentUnits, SeparatesHalvesOfSquareAndThinStrips) {
  Shapes shapes;
  for (const Point corner : {Point{1, 0}, Point{0, 1}}) {
    shapes.points.append_range(std::array{Point{0, 0}, corner, Point{1, 1}});
    shapes.end_path();
    shapes.end_unit();
  }
  for (const double y : {2, 3, 4}) append_rectangle(shapes, {0, y}, {1000, y + 1});
  EXPECT_EQ(group_coincident_units(compute_footprints(shapes), 0.02).group_count, 5);
}

}  // namespace
}  // namespace indicarta::testing
