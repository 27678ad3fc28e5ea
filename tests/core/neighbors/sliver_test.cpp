#include <gmock/gmock.h>

#include "core/neighbors/contiguity.h"
#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

constexpr std::array kRules = {ContiguityRule::kQueen, ContiguityRule::kRook};

/// Returns a grid of unit squares, each of which is grown on all sides by `get_margin(cell)`.
Shapes make_buffered_grid(int cells_per_side, auto get_margin) {
  std::vector<OpenRing> cells = make_grid_cells(cells_per_side);
  for (int i = 0; i < std::ssize(cells); ++i) {
    const double margin = get_margin(i);
    const Box box = compute_bounds(cells[i]).expand_by({margin, margin});
    cells[i] = make_rectangle(box.low.x, box.low.y, box.high.x, box.high.y);
  }
  return make_shapes(cells);
}

Graph build_graph(const Shapes& shapes, ContiguityRule rule) {
  return build_contiguity_graph(shapes, {.rule = rule}).graph;
}

TEST(AutomaticTolerance, RestoresGridWithSliversAndOverlapsAtAnyScaleAndAngle) {
  for (const ContiguityRule rule : kRules) {
    const Graph expected = build_graph(make_shapes(make_grid_cells(5)), rule);
    for (Seed seed = 0; seed < 24; ++seed) {
      Random random(seed);
      const double margin = std::array{1e-4, 4e-4, 1e-3, 2.5e-3}[seed % 4];
      const double cell_size = std::array{50.0, 0.05, 1e4}[seed % 3];
      const double angle = seed < 12 ? 0 : random.next_uniform();
      Shapes shapes = make_buffered_grid(5, [&](int) { return random.next_uniform() < 0.6 ? -margin : margin; });
      shapes.geographic = cell_size < 1;
      const double x_scale = shapes.geographic ? 2 : 1;
      for (Point& point : shapes.points) {
        point = {x_scale * cell_size * (point.x * std::cos(angle) - point.y * std::sin(angle)),
                 60 + cell_size * (point.x * std::sin(angle) + point.y * std::cos(angle))};
      }
      EXPECT_EQ(build_graph(shapes, rule), expected) << seed;
    }
  }
}

TEST(AutomaticTolerance, ClosesOneNarrowSliverButNotOneRiver) {
  for (const ContiguityRule rule : kRules) {
    const auto count_neighbors = [&](double width) {
      return build_graph(make_buffered_grid(9, [&](int cell) { return cell == 40 ? -width : 0; }), rule).get_degree(40);
    };
    EXPECT_EQ(count_neighbors(9e-4), rule == ContiguityRule::kQueen ? 8 : 4);
    EXPECT_EQ(count_neighbors(3e-3), 0);
  }
}

TEST(AutomaticTolerance, KeepsStreetsOpen) {
  for (const double width : {0.01, 0.05, 0.2}) {
    const Shapes blocks = make_buffered_grid(6, [&](int) { return -width / 2; });
    EXPECT_EQ(build_graph(blocks, ContiguityRule::kQueen).get_link_count(), 0) << width;
  }
  // Blocks of 2 by 2 parcels have slivers inside and streets between them.
  Shapes parcels = make_buffered_grid(6, [](int) { return -1e-3; });
  for (int unit = 0; unit < 36; ++unit) {
    for (Index i = parcels.path_offsets[unit]; i < parcels.path_offsets[unit + 1]; ++i) {
      parcels.points[i].x += 0.05 * std::floor(unit % 6 / 2.0);
      parcels.points[i].y += 0.05 * std::floor(unit / 12.0);
    }
  }
  EXPECT_EQ(build_graph(parcels, ContiguityRule::kQueen).get_link_count(), 36 * 3);
  EXPECT_EQ(build_graph(parcels, ContiguityRule::kRook).get_link_count(), 36 * 2);
}

TEST(AutomaticTolerance, AddsNoPairToSampleLayers) {
  for (const std::string name : {"guerry", "georgia", "dublin", "us_counties", "rome", "italy"}) {
    SKIP_WITHOUT(name + ".gpkg");
    const Shapes shapes = read_sample(name + ".gpkg").get_shapes();
    for (const ContiguityRule rule : kRules) {
      EXPECT_EQ(build_graph(shapes, rule), build_contiguity_graph(shapes, {.rule = rule, .tolerance = 0}).graph)
          << name;
    }
  }
}

}  // namespace
}  // namespace indicarta::testing
