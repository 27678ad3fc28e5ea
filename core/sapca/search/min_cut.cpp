#include "core/sapca/search/min_cut.h"

#include <algorithm>
#include <limits>

namespace indicarta::sapca {
namespace {

constexpr int kInfiniteDepth = std::numeric_limits<int>::max();

}  // namespace

void MinCutSolver::clear() {
  nodes_.clear();
  reserved_arc_count_ = 0;
  augmentation_count_ = 0;
}

inline void MinCutSolver::push_to_neighbors(int node) {
  Node& tail = nodes_[node];
  for (int i = tail.arcs_begin; i < tail.arcs_end && tail.excess > 0; ++i) {
    Arc& arc = arcs_[i];
    const double flow = std::max(0.0, std::min({tail.excess, arc.residual_capacity, -nodes_[arc.head].excess}));
    tail.excess -= flow;
    nodes_[arc.head].excess += flow;
    push_flow(arc, flow);
  }
}

void MinCutSolver::solve() {
  // Direct neighbors absorb most of the excess, which needs no search tree. Each remaining excess is the root of one.
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    push_to_neighbors(node);
    if (nodes_[node].excess > 0) {
      nodes_[node].parent_arc = kRoot;
      activate_node(node);
    }
  }
  std::vector<int> frontier;
  while (!active_nodes_.empty()) {
    frontier.swap(active_nodes_);
    for (const int node : frontier) {
      nodes_[node].is_active = false;
      grow_tree(node);
    }
    frontier.clear();
  }
}

void MinCutSolver::activate_node(int node) {
  if (nodes_[node].is_active) return;
  nodes_[node].is_active = true;
  active_nodes_.push_back(node);
}

void MinCutSolver::grow_tree(int node) {
  const Node& tail = nodes_[node];
  int i = tail.arcs_begin;
  while (i < tail.arcs_end && tail.parent_arc != kFree) {
    const Arc& arc = arcs_[i];
    Node& head = nodes_[arc.head];
    if (arc.residual_capacity > 0 && head.parent_arc == kFree) {
      if (head.excess < 0) {
        // The bottleneck may lie elsewhere on the path, so the same arc is examined again.
        augment_path(node, i);
        continue;
      }
      head.parent_arc = arc.reverse_arc;
      head.timestamp = tail.timestamp;
      head.depth = tail.depth + 1;
      activate_node(arc.head);
    }
    ++i;
  }
}

void MinCutSolver::augment_path(int tail, int last_arc) {
  Node& sink = nodes_[arcs_[last_arc].head];
  double flow = std::min(arcs_[last_arc].residual_capacity, -sink.excess);
  int root = tail;
  while (nodes_[root].parent_arc != kRoot) {
    const Arc& to_parent = arcs_[nodes_[root].parent_arc];
    flow = std::min(flow, arcs_[to_parent.reverse_arc].residual_capacity);
    root = to_parent.head;
  }
  flow = std::min(flow, nodes_[root].excess);

  sink.excess += flow;
  push_flow(arcs_[last_arc], flow);
  for (int node = tail; node != root;) {
    Arc& to_parent = arcs_[nodes_[node].parent_arc];
    Arc& from_parent = arcs_[to_parent.reverse_arc];
    to_parent.residual_capacity += flow;
    from_parent.residual_capacity -= flow;
    if (from_parent.residual_capacity <= 0) mark_orphan(node);
    node = to_parent.head;
  }
  nodes_[root].excess -= flow;
  if (nodes_[root].excess <= 0) mark_orphan(root);

  ++augmentation_count_;
  // The orphans nearest to the root are processed first. adopt_orphan() may append more, so the loop uses an index.
  std::ranges::reverse(orphans_);
  for (Index i = 0; i < std::ssize(orphans_); ++i) adopt_orphan(orphans_[i]);
  orphans_.clear();
}

void MinCutSolver::mark_orphan(int node) {
  nodes_[node].parent_arc = kOrphan;
  orphans_.push_back(node);
}

int MinCutSolver::find_depth(int node) {
  // Ascend to a root, an orphan, or a node whose depth was cached since the last augmentation.
  int step_count = 0;
  int ancestor = node;
  while (nodes_[ancestor].parent_arc >= 0 && nodes_[ancestor].timestamp != augmentation_count_) {
    ancestor = arcs_[nodes_[ancestor].parent_arc].head;
    ++step_count;
  }
  if (nodes_[ancestor].parent_arc == kOrphan) return kInfiniteDepth;
  const int depth = step_count + nodes_[ancestor].depth;
  for (int path_depth = depth; node != ancestor; --path_depth) {
    nodes_[node].timestamp = augmentation_count_;
    nodes_[node].depth = path_depth;
    node = arcs_[nodes_[node].parent_arc].head;
  }
  return depth;
}

void MinCutSolver::adopt_orphan(int node) {
  Node& orphan = nodes_[node];
  int best_depth = kInfiniteDepth;
  int best_arc = kFree;
  for (int i = orphan.arcs_begin; i < orphan.arcs_end; ++i) {
    const Arc& arc = arcs_[i];
    if (nodes_[arc.head].parent_arc == kFree || arcs_[arc.reverse_arc].residual_capacity <= 0) continue;
    const int depth = find_depth(arc.head);
    if (depth < best_depth) {
      best_depth = depth;
      best_arc = i;
    }
  }
  orphan.parent_arc = best_arc;
  if (best_arc != kFree) {
    orphan.timestamp = augmentation_count_;
    orphan.depth = best_depth + 1;
    return;
  }
  for (int i = orphan.arcs_begin; i < orphan.arcs_end; ++i) {
    const Arc& arc = arcs_[i];
    if (nodes_[arc.head].parent_arc == kFree) continue;
    if (arcs_[arc.reverse_arc].residual_capacity > 0) activate_node(arc.head);
    if (nodes_[arc.head].parent_arc == arc.reverse_arc) mark_orphan(arc.head);
  }
}

}  // namespace indicarta::sapca
