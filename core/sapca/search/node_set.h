#pragma once

#include <span>
#include <vector>

#include "core/sapca/moments.h"
#include "core/sapca/weighted_graph.h"

namespace indicarta::sapca {

/// The nodes that a search labels, which are either the units or blocks of units.
/// It keeps references to the graph and to the units' values.
class NodeSet {
 public:
  /// Makes one node for each unit. A unit whose entry of `unit_counts` is 0 instead of 1 is held out: it keeps its
  /// edges, but its values do not affect the energy.
  NodeSet(const WeightedGraph& graph, const RowMatrix& z, std::vector<int> unit_counts);
  NodeSet(const WeightedGraph& graph, const RowMatrix& z) : NodeSet(graph, z, std::vector<int>(z.rows(), 1)) {}
  /// Makes one node for each group of `blocks`, a partition of `units`. `graph` is the result of contract_graph().
  NodeSet(const WeightedGraph& graph, const NodeSet& units, const Partition& blocks);

  [[nodiscard]] int size() const { return graph_->get_node_count(); }
  [[nodiscard]] Index get_variable_count() const { return z_->cols(); }
  [[nodiscard]] const WeightedGraph& get_graph() const { return *graph_; }
  /// Returns the values of the units, even if the nodes are blocks.
  [[nodiscard]] const RowMatrix& get_values() const { return *z_; }
  /// Returns the number of units in each node that are not held out.
  [[nodiscard]] std::span<const int> get_unit_counts() const { return unit_counts_; }

  /// Adds `node` to `moments` if `sign` is 1, and removes it if `sign` is -1.
  void add_to_moments(int node, double sign, Eigen::Ref<RowVector> moments) const {
    if (has_blocks()) {
      moments += sign * block_moments_.row(node);
    } else if (unit_counts_[node] > 0) {
      accumulate_moments(z_->row(node).data(), get_variable_count(), sign, moments.data());
    }
  }

  /// Returns the cost of each node in [`begin`, `end`) (rows) under each of `fits` (columns): the sum of its units'
  /// squared distances from that fit's subspace.
  [[nodiscard]] Matrix compute_costs(int begin, int end, std::span<const PcaResult> fits, int component_count) const;

 private:
  [[nodiscard]] bool has_blocks() const { return block_moments_.rows() > 0; }

  const WeightedGraph* graph_;
  const RowMatrix* z_;
  std::vector<int> unit_counts_;
  /// It has one row for each block, and is empty if the nodes are units.
  RowMatrix block_moments_;
};

/// Returns the squared distance of each row of `z` in [`begin`, `end`) (rows) from the subspace of each of `fits`
/// (columns). That subspace passes through the fit's mean, and is spanned by its first `component_count` loadings.
[[nodiscard]] Matrix compute_subspace_distances(const RowMatrix& z, int begin, int end, std::span<const PcaResult> fits,
                                                int component_count);

}  // namespace indicarta::sapca
