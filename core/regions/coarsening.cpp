#include "core/regions/coarsening.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace indicarta::regions {
namespace {

/// The share of the nodes in excess of the region count that one round removes.
constexpr double kMergeShare = 0.4;
/// Each merge cost is multiplied by a random factor from 1 to 1 + kCostNoise, so that hierarchies differ.
constexpr double kCostNoise = 1;

/// Returns the entry of `values` that the members of each of `groups` have in common.
template <typename Value>
std::vector<Value> restrict_values(const std::vector<Value>& values, const Partition& groups) {
  std::vector<Value> restricted(groups.group_count);
  for (int node = 0; node < groups.get_unit_count(); ++node) restricted[groups.labels[node]] = values[node];
  return restricted;
}

/// Returns the groups of nodes with the same entry of `roots`, numbered in order of their first node.
Partition label_by_root(const std::vector<int>& roots) {
  Partition groups{.labels = std::vector<int>(roots.size(), Partition::kNone)};
  for (int node = 0; node < std::ssize(roots); ++node) {
    int& root_label = groups.labels[roots[node]];
    if (root_label == Partition::kNone) {
      root_label = groups.group_count;
      ++groups.group_count;
    }
    groups.labels[node] = root_label;
  }
  return groups;
}

}  // namespace

Hierarchy::Hierarchy(const NodeGraph& graph, const Objective& objective, int region_count, Random& random,
                     Execution execution)
    : graph_(graph),
      objective_(objective),
      region_count_(region_count),
      random_(random),
      execution_(std::move(execution)) {}

void Hierarchy::coarsen_within(std::vector<Index> classes, int node_count) {
  while (get_top_graph().get_node_count() > node_count) {
    const NodeGraph& graph = get_top_graph();
    const std::vector<Merge> merges = list_merges(classes);
    if (merges.empty()) return;
    const int fine_count = graph.get_node_count();
    const int share_count = std::max(1, static_cast<int>(kMergeShare * (fine_count - region_count_)));
    int remaining_count = std::min(share_count, fine_count - node_count);
    // A node may join a neighbor that has already merged in this round. A matching would shrink a star by one node.
    std::vector<int> roots = make_index_range(fine_count);
    std::vector<bool> is_merged(fine_count);
    for (const Merge& merge : merges) {
      if (remaining_count == 0) break;
      if (is_merged[merge.node]) continue;
      roots[merge.node] = roots[merge.neighbor];
      is_merged[merge.node] = true;
      is_merged[merge.neighbor] = true;
      --remaining_count;
    }
    Partition groups = label_by_root(roots);
    classes = restrict_values(classes, groups);
    NodeGraph coarse = contract_nodes(graph, groups, execution_);
    levels_.push_back({.groups = std::move(groups), .graph = std::move(coarse)});
  }
}

void Hierarchy::coarsen(int node_count) {
  coarsen_within(std::vector<Index>(get_top_graph().get_node_count()), node_count);
}

Partition Hierarchy::restrict_regions(Partition regions) const {
  for (const Level& level : levels_) regions.labels = restrict_values(regions.labels, level.groups);
  return regions;
}

Partition Hierarchy::pop_level(const Partition& regions) {
  Partition prolonged = compose_partitions(levels_.back().groups, regions);
  levels_.pop_back();
  return prolonged;
}

std::vector<Hierarchy::Merge> Hierarchy::list_merges(std::span<const Index> classes) {
  const NodeGraph& graph = get_top_graph();
  // The shape terms have the weights that they would have if the nodes were the regions.
  const double size_ratio = static_cast<double>(region_count_) / graph.get_node_count();
  const Objective objective{.cut_cost = objective_.cut_cost * std::sqrt(size_ratio),
                            .size_reward = objective_.size_reward * std::sqrt(size_ratio),
                            .singleton_cost = objective_.singleton_cost * size_ratio};
  std::vector<double> size_costs(graph.get_node_count());
  std::ranges::transform(graph.sizes, size_costs.begin(), [&](int size) { return objective.compute_size_cost(size); });
  std::vector<Merge> merges(graph.get_node_count(), {.cost = std::numeric_limits<double>::infinity(), .node = -1});
  const auto offer_merge = [&](double cost, int node, int neighbor) {
    if (cost < merges[node].cost) merges[node] = {.cost = cost, .node = node, .neighbor = neighbor};
  };
  for (int node = 0; node < graph.get_node_count(); ++node) {
    if (node % kNodesPerPoll == 0) execution_.throw_if_cancelled();
    const double size = graph.sizes[node];
    for (const Edge edge : graph.get_edges(node)) {
      if (edge.target < node || classes[edge.target] != classes[node]) continue;
      const double other_size = graph.sizes[edge.target];
      const double ward_factor = size * other_size / (size + other_size);
      double cost = ward_factor * (graph.means.row(node) - graph.means.row(edge.target)).squaredNorm();
      cost += objective.compute_size_cost(size + other_size) - size_costs[node] - size_costs[edge.target];
      cost -= objective.cut_cost * edge.link_count;
      // Equal values merge in random order, and small nodes first, which keeps the levels balanced.
      if (cost == 0) cost = ward_factor * std::numeric_limits<double>::min();
      cost *= 1 + kCostNoise * random_.next_uniform();
      offer_merge(cost, node, edge.target);
      offer_merge(cost, edge.target, node);
    }
  }
  std::erase_if(merges, [](const Merge& merge) { return merge.node < 0; });
  std::ranges::stable_sort(merges, {}, &Merge::cost);
  return merges;
}

}  // namespace indicarta::regions
