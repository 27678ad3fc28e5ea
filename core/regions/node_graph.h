#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/neighbors/graph.h"

namespace indicarta::regions {

/// A bound value in fixed-point form, so that sums are exact in any order.
using Weight = std::int64_t;

/// The number of nodes that a loop visits between two polls for cancellation.
inline constexpr int kNodesPerPoll = 4096;

struct Edge {
  int target = 0;
  /// The number of links between the units of the two nodes.
  int link_count = 0;
};

/// An undirected graph in CSR format. Each node is a connected set of units that the search labels as one.
struct NodeGraph {
  std::vector<Index> row_offsets = {0};
  std::vector<Edge> edges;
  /// The number of units of each node.
  std::vector<int> sizes;
  /// The total weight of each node's units.
  std::vector<Weight> weights;
  /// The mean values of each node's units.
  RowMatrix means;

  [[nodiscard]] int get_node_count() const { return static_cast<int>(sizes.size()); }
  [[nodiscard]] std::span<const Edge> get_edges(int node) const {
    return {edges.data() + row_offsets[node], edges.data() + row_offsets[node + 1]};
  }
};

/// Returns the graph with one node for each unit of the symmetric `graph`. Its `means` have no columns.
[[nodiscard]] NodeGraph make_unit_graph(const Graph& graph, std::vector<Weight> weights);

/// Returns the graph with one node for each of `groups`, none of which may be empty. Parallel edges are summed.
[[nodiscard]] NodeGraph contract_nodes(const NodeGraph& graph, const Partition& groups, const Execution& execution);

/// Returns the subgraph that is induced by the ascending `nodes`.
[[nodiscard]] NodeGraph extract_subgraph(const NodeGraph& graph, std::span<const int> nodes);

/// Returns the total of `weights` in each of `groups`.
[[nodiscard]] std::vector<Weight> sum_group_weights(std::span<const Weight> weights, const Partition& groups);

/// Returns the partition in which item i has the label `outer.labels[inner.labels[i]]`.
[[nodiscard]] Partition compose_partitions(const Partition& inner, const Partition& outer);

}  // namespace indicarta::regions
