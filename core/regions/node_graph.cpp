#include "core/regions/node_graph.h"

#include <algorithm>
#include <numeric>

namespace indicarta::regions {
namespace {

/// Returns the items in ascending order of their label in `groups`, by a counting sort.
std::vector<int> sort_by_group(const Partition& groups) {
  std::vector<Index> cursors = groups.count_group_sizes();
  std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), Index{0});
  std::vector<int> items(groups.labels.size());
  for (int item = 0; item < groups.get_unit_count(); ++item) {
    Index& cursor = cursors[groups.labels[item]];
    items[cursor] = item;
    ++cursor;
  }
  return items;
}

}  // namespace

NodeGraph make_unit_graph(const Graph& graph, std::vector<Weight> weights) {
  NodeGraph units{.row_offsets = graph.row_offsets,
                  .sizes = std::vector<int>(graph.get_unit_count(), 1),
                  .weights = std::move(weights),
                  .means = RowMatrix(graph.get_unit_count(), 0)};
  units.edges.reserve(graph.get_link_count());
  for (const int target : graph.column_indices) units.edges.push_back({.target = target, .link_count = 1});
  return units;
}

NodeGraph contract_nodes(const NodeGraph& graph, const Partition& groups, const Execution& execution) {
  NodeGraph coarse{.row_offsets = std::vector<Index>(groups.group_count + 1),
                   .sizes = std::vector<int>(groups.group_count),
                   .weights = sum_group_weights(graph.weights, groups),
                   .means = RowMatrix(groups.group_count, graph.means.cols())};
  coarse.edges.reserve(std::min(graph.edges.size(), std::size_t{8} * groups.group_count));
  // An entry below the offset of the current row belongs to an earlier row.
  std::vector<Index> edge_of_target(groups.group_count, -1);
  for (const int node : sort_by_group(groups)) {
    if (node % kNodesPerPoll == 0) execution.throw_if_cancelled();
    const int group = groups.labels[node];
    const bool is_first_member = coarse.sizes[group] == 0;
    coarse.sizes[group] += graph.sizes[node];
    if (is_first_member) {
      coarse.means.row(group) = graph.means.row(node);
    } else {
      const double share = static_cast<double>(graph.sizes[node]) / coarse.sizes[group];
      coarse.means.row(group) += share * (graph.means.row(node) - coarse.means.row(group));
    }
    for (const Edge edge : graph.get_edges(node)) {
      const int target = groups.labels[edge.target];
      if (target == group) continue;
      if (edge_of_target[target] < coarse.row_offsets[group]) {
        edge_of_target[target] = std::ssize(coarse.edges);
        coarse.edges.push_back({.target = target, .link_count = edge.link_count});
      } else {
        coarse.edges[edge_of_target[target]].link_count += edge.link_count;
      }
    }
    coarse.row_offsets[group + 1] = std::ssize(coarse.edges);
  }
  return coarse;
}

NodeGraph extract_subgraph(const NodeGraph& graph, std::span<const int> nodes) {
  NodeGraph subgraph{.means = graph.means(nodes, Eigen::placeholders::all)};
  for (const int node : nodes) {
    for (const Edge edge : graph.get_edges(node)) {
      const auto match = std::ranges::lower_bound(nodes, edge.target);
      if (match == nodes.end() || *match != edge.target) continue;
      subgraph.edges.push_back({.target = static_cast<int>(match - nodes.begin()), .link_count = edge.link_count});
    }
    subgraph.row_offsets.push_back(std::ssize(subgraph.edges));
    subgraph.sizes.push_back(graph.sizes[node]);
    subgraph.weights.push_back(graph.weights[node]);
  }
  return subgraph;
}

std::vector<Weight> sum_group_weights(std::span<const Weight> weights, const Partition& groups) {
  std::vector<Weight> totals(groups.group_count);
  for (int item = 0; item < groups.get_unit_count(); ++item) totals[groups.labels[item]] += weights[item];
  return totals;
}

Partition compose_partitions(const Partition& inner, const Partition& outer) {
  Partition composed{.labels = inner.labels, .group_count = outer.group_count};
  for (int& label : composed.labels) label = outer.labels[label];
  return composed;
}

}  // namespace indicarta::regions
