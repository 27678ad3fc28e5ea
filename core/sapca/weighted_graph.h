#pragma once

#include <span>
#include <vector>

#include "core/neighbors/graph.h"

namespace indicarta::sapca {

struct WeightedEdge {
  int target = 0;
  /// It is a multiple of ½, so sums of weights are exact.
  float weight = 0;
};

/// An undirected weighted graph in CSR format. Each edge is stored at both of its ends.
struct WeightedGraph {
  std::vector<Index> row_offsets = {0};
  std::vector<WeightedEdge> edges;
  /// The sum of the weights of each node's edges.
  std::vector<float> weighted_degrees;

  [[nodiscard]] int get_node_count() const { return static_cast<int>(weighted_degrees.size()); }
  [[nodiscard]] std::span<const WeightedEdge> get_edges(int node) const {
    return {edges.data() + row_offsets[node], edges.data() + row_offsets[node + 1]};
  }
  /// Returns the total weight of the undirected edges whose ends have different `labels`.
  [[nodiscard]] double compute_cut_weight(std::span<const int> labels) const;
  /// Sets `label_weights[k]` to the total weight of the edges from `node` to nodes with the label k.
  void sum_weights_by_label(int node, std::span<const int> labels, Vector& label_weights) const {
    label_weights.setZero();
    for (const WeightedEdge edge : get_edges(node)) label_weights(labels[edge.target]) += edge.weight;
  }
};

/// Returns the undirected form of `graph`. A pair that is linked both ways has the weight 1, and a one-way link ½.
[[nodiscard]] WeightedGraph make_weighted_graph(const Graph& graph);

/// Returns the graph Voronoi partition: each node gets the index in `centers` of the center that is the fewest edges
/// away. A node that is unreachable from every center gets the label of the preceding node, or 0 if it is the first.
[[nodiscard]] Partition partition_by_nearest_center(const WeightedGraph& graph, std::span<const int> centers);

/// Returns the graph with one node for each group of `blocks`. Parallel edges are summed, and self-loops are dropped.
[[nodiscard]] WeightedGraph contract_graph(const WeightedGraph& graph, const Partition& blocks);

}  // namespace indicarta::sapca
