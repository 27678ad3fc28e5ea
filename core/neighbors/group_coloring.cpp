#include "core/neighbors/group_coloring.h"

#include <ranges>
#include <set>

namespace indicarta {
namespace {

Graph build_group_graph(const Graph& graph, const Partition& partition) {
  std::vector<std::pair<int, int>> pairs;
  for (Index unit = 0; unit < graph.get_unit_count(); ++unit) {
    for (const int neighbor : graph.get_neighbors(unit)) {
      const std::pair pair(partition.labels[unit], partition.labels[neighbor]);
      if (pair.first != pair.second) pairs.push_back(pair);
    }
  }
  return build_symmetric_graph(partition.group_count, pairs);
}

/// Returns the nodes in the order in which they are removed, if each has the lowest degree of those that remain.
std::vector<int> list_removal_order(const Graph& graph) {
  std::vector<Index> degrees(graph.get_unit_count());
  std::set<std::pair<Index, int>> remaining;
  for (int node = 0; node < graph.get_unit_count(); ++node) {
    degrees[node] = graph.get_degree(node);
    remaining.emplace(degrees[node], node);
  }
  std::vector<int> order;
  while (!remaining.empty()) {
    order.push_back(remaining.extract(remaining.begin()).value().second);
    for (const int neighbor : graph.get_neighbors(order.back())) {
      if (remaining.erase({degrees[neighbor], neighbor}) > 0) remaining.emplace(--degrees[neighbor], neighbor);
    }
  }
  return order;
}

}  // namespace

std::vector<int> color_groups(const Graph& graph, const Partition& partition) {
  constexpr int kUncolored = -1;
  const Graph group_graph = build_group_graph(graph, partition);
  std::vector<int> colors(partition.group_count, kUncolored);
  for (const int group : list_removal_order(group_graph) | std::views::reverse) {
    std::vector<bool> is_taken(group_graph.get_degree(group) + 1);
    for (const int neighbor : group_graph.get_neighbors(group)) {
      if (colors[neighbor] != kUncolored && colors[neighbor] < std::ssize(is_taken)) is_taken[colors[neighbor]] = true;
    }
    colors[group] = static_cast<int>(std::ranges::find(is_taken, false) - is_taken.begin());
  }
  return colors;
}

}  // namespace indicarta
