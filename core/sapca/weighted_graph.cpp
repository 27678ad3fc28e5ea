#include "core/sapca/weighted_graph.h"

#include <numeric>

#include "core/sapca/breadth_first_search.h"

namespace indicarta::sapca {

double WeightedGraph::compute_cut_weight(std::span<const int> labels) const {
  double directed_weight = 0;
  for (int node = 0; node < get_node_count(); ++node) {
    float node_weight = 0;
    for (const WeightedEdge edge : get_edges(node)) {
      node_weight += labels[edge.target] != labels[node] ? edge.weight : 0;
    }
    directed_weight += node_weight;
  }
  return directed_weight / 2;
}

WeightedGraph make_weighted_graph(const Graph& graph) {
  const Index unit_count = graph.get_unit_count();
  WeightedGraph result{.row_offsets = std::vector<Index>(unit_count + 1),
                       .weighted_degrees = std::vector<float>(unit_count)};
  // The first pass counts the edges of each row. A one-way link adds one to the row of its target too.
  std::vector<bool> is_mutual(graph.get_link_count());
  for (int unit = 0; unit < unit_count; ++unit) {
    for (Index link = graph.row_offsets[unit]; link < graph.row_offsets[unit + 1]; ++link) {
      const int neighbor = graph.column_indices[link];
      is_mutual[link] = graph.has_link(neighbor, unit);
      ++result.row_offsets[unit + 1];
      if (!is_mutual[link]) ++result.row_offsets[neighbor + 1];
    }
  }
  std::partial_sum(result.row_offsets.begin(), result.row_offsets.end(), result.row_offsets.begin());

  result.edges.resize(result.row_offsets.back());
  std::vector<Index> row_ends = result.row_offsets;
  const auto append_edge = [&](int source, int target, float weight) {
    result.edges[row_ends[source]] = {.target = target, .weight = weight};
    ++row_ends[source];
    result.weighted_degrees[source] += weight;
  };
  for (int unit = 0; unit < unit_count; ++unit) {
    for (Index link = graph.row_offsets[unit]; link < graph.row_offsets[unit + 1]; ++link) {
      const int neighbor = graph.column_indices[link];
      if (is_mutual[link]) {
        append_edge(unit, neighbor, 1);
      } else {
        append_edge(unit, neighbor, 0.5F);
        append_edge(neighbor, unit, 0.5F);
      }
    }
  }
  return result;
}

Partition partition_by_nearest_center(const WeightedGraph& graph, std::span<const int> centers) {
  Partition cells{.labels = std::vector<int>(graph.get_node_count(), Partition::kNone),
                  .group_count = static_cast<int>(centers.size())};
  auto& labels = cells.labels;
  for (int cell = 0; cell < cells.group_count; ++cell) labels[centers[cell]] = cell;
  visit_breadth_first(graph, centers, TraversalScope::kReachableNodes, [&](int node, int parent) {
    if (parent != kNoParent) labels[node] = labels[parent];
    return true;
  });
  int previous_label = 0;
  for (int& label : labels) {
    if (label == Partition::kNone) label = previous_label;
    previous_label = label;
  }
  return cells;
}

WeightedGraph contract_graph(const WeightedGraph& graph, const Partition& blocks) {
  WeightedGraph result;
  // For each block, the index of the latest edge to it. An index below the current row's offset is stale.
  std::vector<Index> edge_indices(blocks.group_count, -1);
  for (const auto& members : blocks.list_group_members()) {
    const int block = result.get_node_count();
    float weighted_degree = 0;
    for (const int node : members) {
      for (const WeightedEdge edge : graph.get_edges(node)) {
        const int target_block = blocks.labels[edge.target];
        if (target_block == block) continue;
        if (edge_indices[target_block] < result.row_offsets.back()) {
          edge_indices[target_block] = std::ssize(result.edges);
          result.edges.push_back({.target = target_block, .weight = 0});
        }
        result.edges[edge_indices[target_block]].weight += edge.weight;
        weighted_degree += edge.weight;
      }
    }
    result.row_offsets.push_back(std::ssize(result.edges));
    result.weighted_degrees.push_back(weighted_degree);
  }
  return result;
}

}  // namespace indicarta::sapca
