#include "core/clustering/hierarchical/merge_tree.h"

#include <algorithm>
#include <cmath>

namespace indicarta {
namespace {

/// The automatic cut makes at most √n clusters, the usual upper bound of such a search, clamped to this range. More
/// clusters are no typology, and a gap that low in the tree comes from tied or inverted heights.
constexpr int kMinClusterLimit = 10;
constexpr int kMaxClusterLimit = 50;

/// Returns, for each node that exists when `cluster_count` clusters remain, the root of the cluster that contains it.
std::vector<int> find_roots_at_cut(const MergeTree& tree, int cluster_count) {
  const int node_count = 2 * tree.unit_count - cluster_count;
  auto root_of_node = make_index_range(node_count);
  for (int node = node_count - 1; !tree.is_leaf(node); --node) {
    const auto& merge = tree.get_merge(node);
    root_of_node[merge.left] = root_of_node[node];
    root_of_node[merge.right] = root_of_node[node];
  }
  return root_of_node;
}

}  // namespace

int MergeTree::add_merge(int first_node, int second_node, double height) {
  merges.push_back({.left = std::min(first_node, second_node),
                    .right = std::max(first_node, second_node),
                    .height = height,
                    .size = get_cluster_size(first_node) + get_cluster_size(second_node)});
  return get_node_count() - 1;
}

MergeTree sort_merges_by_height(MergeTree tree) {
  const auto get_height = [&](int node) { return tree.is_leaf(node) ? 0 : tree.get_merge(node).height; };
  // Each key is a height and a merge index. The index breaks ties, so every merge stays after its children.
  std::vector<std::pair<double, int>> sort_keys;
  sort_keys.reserve(tree.merges.size());
  for (int i = 0; i < std::ssize(tree.merges); ++i) {
    auto& merge = tree.merges[i];
    merge.height = std::max({merge.height, get_height(merge.left), get_height(merge.right)});
    sort_keys.emplace_back(merge.height, i);
  }
  std::ranges::sort(sort_keys);

  MergeTree sorted_tree{.unit_count = tree.unit_count};
  auto new_nodes = make_index_range(tree.get_node_count());
  for (const auto& [height, i] : sort_keys) {
    const auto& merge = tree.merges[i];
    new_nodes[tree.unit_count + i] = sorted_tree.add_merge(new_nodes[merge.left], new_nodes[merge.right], height);
  }
  return sorted_tree;
}

Partition cut_tree(const MergeTree& tree, int cluster_count) {
  const auto root_of_node = find_roots_at_cut(tree, cluster_count);
  std::vector<int> label_of_root(root_of_node.size(), Partition::kNone);
  Partition partition;
  for (int unit = 0; unit < tree.unit_count; ++unit) {
    int& label = label_of_root[root_of_node[unit]];
    if (label == Partition::kNone) {
      label = partition.group_count;
      ++partition.group_count;
    }
    partition.labels.push_back(label);
  }
  return relabel_by_size(partition);
}

int choose_cluster_count_by_height_gap(const MergeTree& tree) {
  const auto& merges = tree.merges;
  int cluster_count = tree.get_root_count();
  if (!merges.empty() && merges.back().height > 0) ++cluster_count;
  const int cluster_limit =
      std::clamp(static_cast<int>(std::sqrt(tree.unit_count)), kMinClusterLimit, kMaxClusterLimit);
  const int merge_count = static_cast<int>(merges.size());
  double max_gap = 0;
  // After an inversion, a return to an earlier height is no gap.
  double max_height = 0;
  for (int i = 0; i < merge_count; ++i) {
    const double gap = merges[i].height - max_height;
    max_height = std::max(max_height, merges[i].height);
    if (i == 0 || merge_count - i >= cluster_limit || gap <= 0 || gap < max_gap) continue;
    max_gap = gap;
    cluster_count = tree.unit_count - i;
  }
  return cluster_count;
}

}  // namespace indicarta
