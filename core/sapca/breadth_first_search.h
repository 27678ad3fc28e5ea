#pragma once

#include <span>
#include <vector>

#include "core/sapca/weighted_graph.h"

namespace indicarta::sapca {

/// The `parent` of a node that is the root of a search tree.
inline constexpr int kNoParent = -1;

enum class TraversalScope {
  /// The search ends when it has visited all nodes that are reachable from the sources.
  kReachableNodes,
  /// The search then restarts at the next unvisited node, in cyclic order from the first source, until none is left.
  kAllNodes,
};

/// Calls `visit(node, parent)` in breadth-first order from the distinct nodes `sources`, until it returns false.
/// `parent` is the node from which `node` was discovered. The sources are visited first, in the order given.
template <typename Visit>
void visit_breadth_first(const WeightedGraph& graph, std::span<const int> sources, TraversalScope scope, Visit visit) {
  const int node_count = graph.get_node_count();
  std::vector<bool> is_visited(node_count);
  std::vector<int> queue;
  const auto visit_and_enqueue = [&](int node, int parent) -> bool {
    is_visited[node] = true;
    queue.push_back(node);
    return visit(node, parent);
  };

  for (const int source : sources) {
    if (!visit_and_enqueue(source, kNoParent)) return;
  }
  int restart_node = sources.empty() ? 0 : sources.front();
  for (int head = 0; head < node_count; ++head) {
    if (head == std::ssize(queue)) {
      if (scope == TraversalScope::kReachableNodes) return;
      while (is_visited[restart_node]) restart_node = (restart_node + 1) % node_count;
      if (!visit_and_enqueue(restart_node, kNoParent)) return;
    }
    const int parent = queue[head];
    for (const WeightedEdge edge : graph.get_edges(parent)) {
      if (is_visited[edge.target]) continue;
      if (!visit_and_enqueue(edge.target, parent)) return;
    }
  }
}

}  // namespace indicarta::sapca
