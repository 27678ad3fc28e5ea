#pragma once

#include <span>
#include <vector>

#include "core/base/matrix.h"

namespace indicarta::sapca {

/// Selects the smallest set of nodes that maximizes the sum of its nodes' gains minus the capacities of the edges that
/// leave it. That set is the source side of a minimum s-t cut, in which a positive gain is the capacity of an arc from
/// the source, and a negative gain that of an arc to the sink.
///
/// The maximum flow algorithm is that of Boykov and Kolmogorov (2004), but it grows search trees from the source side
/// only: in an α-expansion few nodes have a positive gain, so most of the graph is never visited. One object solves
/// many cuts without reallocating. On the cuts of a search that is about three times as fast as Boost.Graph, and about
/// twice as fast if Boost's graph construction is not counted: see `./run bench regimes:min_cut`.
class MinCutSolver {
 public:
  /// One direction of an edge.
  struct Arc {
    double residual_capacity = 0;
    /// The node that the arc points to.
    int head = 0;
    /// The index of the arc in the opposite direction.
    int reverse_arc = 0;
  };

  /// Removes all nodes and edges, but keeps the storage.
  void clear();
  /// Adds a node that may have up to `max_degree` edges. Nodes are numbered from 0 in the order of insertion.
  void add_node(Index max_degree) {
    nodes_.push_back({.arcs_begin = reserved_arc_count_, .arcs_end = reserved_arc_count_});
    reserved_arc_count_ += static_cast<int>(max_degree);
    if (reserved_arc_count_ > std::ssize(arcs_)) arcs_.resize(2 * static_cast<std::size_t>(reserved_arc_count_));
  }
  void add_gain(int node, double gain) { nodes_[node].excess += gain; }
  /// Adds an undirected edge.
  void add_edge(int first_node, int second_node, double capacity) {
    const int forward_arc = allocate_arc(first_node);
    const int backward_arc = allocate_arc(second_node);
    arcs_[forward_arc] = {.residual_capacity = capacity, .head = second_node, .reverse_arc = backward_arc};
    arcs_[backward_arc] = {.residual_capacity = capacity, .head = first_node, .reverse_arc = forward_arc};
  }

  void solve();
  /// Returns whether `node` is in the set that solve() found.
  [[nodiscard]] bool is_selected(int node) const { return nodes_[node].parent_arc != kFree; }

  /// These three return the residual network. Before solve(), that is the problem as it was entered.
  [[nodiscard]] int get_node_count() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] double get_excess(int node) const { return nodes_[node].excess; }
  [[nodiscard]] std::span<const Arc> get_arcs(int node) const {
    return {arcs_.data() + nodes_[node].arcs_begin, arcs_.data() + nodes_[node].arcs_end};
  }

 private:
  /// The sentinels of Node::parent_arc. A free node is in no search tree, and an orphan has just lost its parent.
  static constexpr int kFree = -1;
  static constexpr int kRoot = -2;
  static constexpr int kOrphan = -3;

  struct Node {
    /// The flow that the node can still supply or, if negative, absorb.
    double excess = 0;
    /// The node's outgoing arcs are those in [`arcs_begin`, `arcs_end`).
    int arcs_begin = 0;
    int arcs_end = 0;
    /// The index of the arc to the node's parent in its search tree, or a sentinel.
    int parent_arc = kFree;
    /// The node was `depth` arcs from a root when `augmentation_count_` was `timestamp`.
    int timestamp = 0;
    int depth = 0;
    bool is_active = false;
  };

  int allocate_arc(int node) { return nodes_[node].arcs_end++; }
  /// Sends `flow` along `arc`.
  void push_flow(Arc& arc, double flow) {
    arc.residual_capacity -= flow;
    arcs_[arc.reverse_arc].residual_capacity += flow;
  }
  /// Sends as much of the excess of `node` as possible directly to its neighbors.
  void push_to_neighbors(int node);
  /// Queues `node` for grow_tree(), unless it is queued already.
  void activate_node(int node);
  /// Adds the free neighbors of `node` to its tree, and augments the path to each one that can absorb flow.
  void grow_tree(int node);
  /// Sends the bottleneck flow from the root of `tail` through `tail` and along its arc `last_arc`.
  void augment_path(int tail, int last_arc);
  void mark_orphan(int node);
  /// Gives the orphan `node` the valid parent that is nearest to a root, or else frees it and orphans its children.
  void adopt_orphan(int node);
  /// Returns the depth of `node`, or the largest int if it descends from an orphan. Caches the depths along the path.
  [[nodiscard]] int find_depth(int node);

  std::vector<Node> nodes_;
  std::vector<Arc> arcs_;
  int reserved_arc_count_ = 0;
  int augmentation_count_ = 0;
  std::vector<int> active_nodes_;
  std::vector<int> orphans_;
};

}  // namespace indicarta::sapca
