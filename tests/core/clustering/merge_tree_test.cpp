#include "core/clustering/hierarchical/merge_tree.h"

#include <gmock/gmock.h>

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;
using Merge = MergeTree::Merge;

/// Returns a forest of two trees whose merge heights are 1, 2, 7 and 6. Unit 0 is not merged.
MergeTree make_forest_with_inversion() {
  MergeTree tree{.unit_count = 6};
  const int first_node = tree.add_merge(4, 5, 1);
  const int second_node = tree.add_merge(1, 2, 2);
  const int third_node = tree.add_merge(3, first_node, 7);
  tree.add_merge(second_node, third_node, 6);
  return tree;
}

TEST(MergeTree, SortingByHeightKeepsEveryMergeAfterItsChildren) {
  MergeTree tree{.unit_count = 5};
  const int first_node = tree.add_merge(0, 1, 3);
  const int second_node = tree.add_merge(first_node, 2, 2.5);
  const int third_node = tree.add_merge(3, 4, 1);
  tree.add_merge(second_node, third_node, 4);
  EXPECT_THAT(sort_merges_by_height(tree).merges, ElementsAre(Merge{.left = 3, .right = 4, .height = 1, .size = 2},
                                                              Merge{.left = 0, .right = 1, .height = 3, .size = 2},
                                                              Merge{.left = 2, .right = 6, .height = 3, .size = 3},
                                                              Merge{.left = 5, .right = 7, .height = 4, .size = 5}));
}

TEST(MergeTree, ChoosesSingletonsIfThereIsNoHeightGap) {
  MergeTree tree{.unit_count = 6};
  EXPECT_EQ(choose_cluster_count_by_height_gap(tree), 6);
  tree.add_merge(4, 5, 1);
  EXPECT_EQ(choose_cluster_count_by_height_gap(tree), 6);
}

TEST(MergeTree, ChoosesClusterCountBeforeLargestHeightGap) {
  EXPECT_EQ(choose_cluster_count_by_height_gap(make_forest_with_inversion()), 4);
}

/// Returns the tree in which one cluster absorbs a unit at each of `heights`.
MergeTree make_chain(const std::vector<double>& heights) {
  MergeTree tree{.unit_count = static_cast<int>(heights.size()) + 1};
  int node = 0;
  for (int unit = 1; unit < tree.unit_count; ++unit) node = tree.add_merge(node, unit, heights[unit - 1]);
  return tree;
}

TEST(MergeTree, IgnoresHeightGapThatLeavesTooManyClusters) {
  std::vector<double> heights(899, 10);
  heights[0] = 0;
  heights[897] = 12;
  heights[898] = 13;
  EXPECT_EQ(choose_cluster_count_by_height_gap(make_chain(heights)), 3);
}

TEST(MergeTree, ReturnFromInversionIsNoHeightGap) {
  EXPECT_EQ(choose_cluster_count_by_height_gap(make_chain({5, 6, 0, 6, 8})), 2);
}

TEST(MergeTree, CutFollowsMergeOrderDespiteInversion) {
  const MergeTree tree = make_forest_with_inversion();
  EXPECT_THAT(cut_tree(tree, 3).labels, ElementsAre(2, 1, 1, 0, 0, 0));
  EXPECT_THAT(cut_tree(tree, 2).labels, ElementsAre(1, 0, 0, 0, 0, 0));
}

}  // namespace
}  // namespace indicarta::testing
