#include "core/neighbors/graph.h"

#include <gmock/gmock.h>

#include "core/neighbors/group_coloring.h"
#include "tests/core/neighbors/test_shapes.h"

namespace indicarta {
namespace {

using ::testing::ElementsAre;
using Pairs = std::vector<std::pair<int, int>>;

/// The directed links are 1 -> 4, 3 -> 4 and 5 -> 2.
Graph make_directed_graph() { return {.row_offsets = {0, 0, 1, 1, 2, 2, 3}, .column_indices = {4, 4, 2}}; }

TEST(Graph, BuildDropsDuplicatesAndSelfLoops) {
  const Graph graph = build_symmetric_graph(5, Pairs{{3, 0}, {0, 1}, {1, 0}, {2, 2}, {0, 3}});
  EXPECT_THAT(graph.row_offsets, ElementsAre(0, 2, 3, 3, 4, 4));
  EXPECT_THAT(graph.column_indices, ElementsAre(1, 3, 0, 0));
}

TEST(Graph, SymmetrizeAddsReverseLinks) {
  EXPECT_EQ(symmetrize_graph(make_directed_graph()), build_symmetric_graph(6, Pairs{{1, 4}, {3, 4}, {5, 2}}));
}

TEST(Graph, ConnectedComponentsIgnoreLinkDirection) {
  EXPECT_EQ(find_connected_components(make_directed_graph()),
            (Partition{.labels = {2, 0, 1, 0, 0, 1}, .group_count = 3}));
}

TEST(ColorGroups, GivesLinkedGroupsDifferentColors) {
  const Graph graph = testing::build_queen_grid_graph(12);
  for (const int group_count : {1, 2, 30, 144}) {
    Random random(group_count);
    Partition partition{make_index_range(graph.get_unit_count()), group_count};
    random.shuffle(partition.labels);
    for (int& label : partition.labels) label %= group_count;
    const std::vector<int> colors = color_groups(graph, partition);
    for (Index unit = 0; unit < graph.get_unit_count(); ++unit) {
      for (const int neighbor : graph.get_neighbors(unit)) {
        const int group = partition.labels[unit];
        const int other_group = partition.labels[neighbor];
        ASSERT_EQ(colors[group] == colors[other_group], group == other_group);
      }
    }
    // Every subgraph of a queen grid has a node of degree 4 at most.
    if (group_count == graph.get_unit_count()) {
      EXPECT_LT(std::ranges::max(colors), 5);
    }
  }
}

}  // namespace
}  // namespace indicarta
