#pragma once

#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/regions/node_graph.h"

namespace indicarta::regions {

/// A partition of a graph into connected regions, with what a local search needs to move nodes between them.
class Labeling {
 public:
  Labeling(const NodeGraph& graph, Partition regions);

  [[nodiscard]] const Partition& get_regions() const { return regions_; }
  [[nodiscard]] int get_label(int node) const { return regions_.labels[node]; }
  [[nodiscard]] Weight get_weight(int region) const { return region_weights_[region]; }
  /// Returns the number of neighbors of `node` that are in other regions.
  [[nodiscard]] int get_cut_degree(int node) const { return cut_degrees_[node]; }
  /// Returns the number of links from `node` to `region`.
  [[nodiscard]] int count_links(int node, int region) const {
    int link_count = 0;
    for (const Edge edge : graph_.get_edges(node)) link_count += get_label(edge.target) == region ? edge.link_count : 0;
    return link_count;
  }

  /// Appends an empty region, and returns its label.
  int add_region();
  /// Removes the last region, which must be empty.
  void remove_last_region();
  void move_node(int node, int region);

  /// Returns the nodes that must leave the region of `node` with it, so that the rest stays connected: `node`, and
  /// then the fragments that its removal detaches. The result is valid until the next call.
  ///
  /// It is empty if `node` is the whole region, or if a search of a random length leaves the question open. That
  /// length is heavy-tailed, so a call takes O(1) expected time, and yet repeated calls decide long cycles too.
  [[nodiscard]] std::span<const int> find_moving_nodes(int node, Random& random);

 private:
  /// One of the simultaneous breadth-first searches of find_moving_nodes(). Searches that meet are merged.
  struct Search {
    int parent = 0;
    /// The number of nodes that are reached but not expanded.
    int pending_count = 1;
  };
  static constexpr int kUnvisited = -1;

  int find_root_search(int search);
  /// Expands `visited_` until at most one search is active. Returns false if that takes over `max_edge_count` edges.
  bool run_searches(int removed_node, Index max_edge_count);

  const NodeGraph& graph_;
  Partition regions_;
  std::vector<Weight> region_weights_;
  std::vector<int> cut_degrees_;

  std::vector<Search> searches_;
  /// It is kUnvisited everywhere between two calls of find_moving_nodes().
  std::vector<int> search_of_node_;
  std::vector<int> visited_;
  std::vector<int> moving_nodes_;
};

}  // namespace indicarta::regions
