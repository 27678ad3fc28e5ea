#include <algorithm>

#include "core/clustering/hierarchical/agglomeration.h"
#include "core/clustering/hierarchical/member_sets.h"

namespace indicarta::clustering {
namespace {

/// Clusters as centers and sizes, for Ward, median and centroid linkage. Its slots and methods match MemberSets.
class ClusterCenters {
 public:
  ClusterCenters(const RowMatrix& points, Linkage linkage)
      : linkage_(linkage), centers_(points), sizes_(Eigen::ArrayXd::Ones(points.rows())) {}

  [[nodiscard]] double compute_height(int first_slot, int second_slot) const {
    const double squared_distance = compute_squared_distance(centers_, first_slot, second_slot);
    if (linkage_ != Linkage::kWard) return std::sqrt(squared_distance);
    const double first_size = sizes_(first_slot);
    const double second_size = sizes_(second_slot);
    return std::sqrt(squared_distance * 2 * first_size * second_size / (first_size + second_size));
  }

  void merge_slots(int kept_slot, int removed_slot) {
    const double weight = get_merge_weight(linkage_, sizes_(removed_slot), sizes_(kept_slot));
    centers_.row(kept_slot) += weight * (centers_.row(removed_slot) - centers_.row(kept_slot));
    sizes_(kept_slot) += sizes_(removed_slot);
  }

 private:
  Linkage linkage_;
  RowMatrix centers_;
  Eigen::ArrayXd sizes_;
};

/// The region adjacency graph of the clusters, in which each edge stores the height of its merge. A merge contracts an
/// edge, and the merged cluster keeps the slot of the child with the longer edge list.
///
/// `ClusterStore` is ClusterCenters or a MemberSets.
template <typename ClusterStore>
class RegionAdjacencyGraph final : public ActiveClusters {
 public:
  /// `graph` must be symmetric.
  RegionAdjacencyGraph(ClusterStore clusters, const Graph& graph)
      : clusters_(std::move(clusters)),
        slot_of_node_(make_index_range(2 * graph.get_unit_count())),
        node_of_slot_(make_index_range(graph.get_unit_count())),
        edges_of_slot_(graph.get_unit_count()),
        removed_edge_of_slot_(graph.get_unit_count(), kNoEdge) {
    for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
      edges_of_slot_[unit].reserve(graph.get_neighbors(unit).size());
    }
    for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
      for (const int neighbor : graph.get_neighbors(unit)) {
        if (neighbor < unit) continue;
        const auto edge = static_cast<int>(edges_.size());
        edges_of_slot_[unit].push_back(edge);
        edges_of_slot_[neighbor].push_back(edge);
        edges_.push_back({.height = clusters_.compute_height(unit, neighbor), .slot_xor = unit ^ neighbor});
      }
    }
  }

  [[nodiscard]] NeighborCandidate find_nearest(int node) const override {
    const int slot = slot_of_node_[node];
    NeighborCandidate nearest;
    for (const int edge : edges_of_slot_[slot]) {
      if (edges_[edge].height <= nearest.cost) {
        const int neighbor = node_of_slot_[edges_[edge].get_other_slot(slot)];
        nearest = std::min(nearest, {.cost = edges_[edge].height, .node = neighbor});
      }
    }
    return nearest;
  }

  void merge_clusters(int first_node, int second_node, int merged_node) override {
    int kept_slot = slot_of_node_[first_node];
    int removed_slot = slot_of_node_[second_node];
    if (edges_of_slot_[kept_slot].size() < edges_of_slot_[removed_slot].size()) std::swap(kept_slot, removed_slot);
    // compute_merged_height() needs the merged center, but the unmerged member sets.
    if constexpr (kStoresCenters) clusters_.merge_slots(kept_slot, removed_slot);
    merge_edge_lists(kept_slot, removed_slot);
    if constexpr (!kStoresCenters) clusters_.merge_slots(kept_slot, removed_slot);
    slot_of_node_[merged_node] = kept_slot;
    node_of_slot_[kept_slot] = merged_node;
  }

 private:
  static constexpr bool kStoresCenters = std::is_same_v<ClusterStore, ClusterCenters>;
  static constexpr int kNoEdge = -1;

  struct Edge {
    /// Infinity marks a deleted edge, which stays in a slot's edge list until that slot merges.
    double height;
    /// The exclusive or of the slots of its two ends.
    int slot_xor;
    [[nodiscard]] int get_other_slot(int slot) const { return slot_xor ^ slot; }
    [[nodiscard]] bool is_deleted() const { return height == kInfinity; }
  };

  /// Returns the height between `other_slot` and the union of `kept_slot` and `removed_slot`. `kept_edge` and
  /// `removed_edge` are their edges to `other_slot`, or kNoEdge. Members are compared only where an edge is absent, so
  /// no pair of units is ever compared twice.
  [[nodiscard]] double compute_merged_height(int kept_slot, int removed_slot, int other_slot, int kept_edge,
                                             int removed_edge) const {
    if constexpr (kStoresCenters) {
      return clusters_.compute_height(kept_slot, other_slot);
    } else {
      const auto get_height = [&](int slot, int edge) {
        return edge == kNoEdge ? clusters_.compute_height(slot, other_slot) : edges_[edge].height;
      };
      return clusters_.combine_heights(kept_slot, removed_slot, get_height(kept_slot, kept_edge),
                                       get_height(removed_slot, removed_edge));
    }
  }

  /// Moves the edges of `removed_slot` to `kept_slot`, and updates the heights of all edges of the union.
  void merge_edge_lists(int kept_slot, int removed_slot) {
    std::vector<int> removed_edges = std::move(edges_of_slot_[removed_slot]);
    std::erase_if(removed_edges, [&](int edge) {
      return edges_[edge].is_deleted() || edges_[edge].get_other_slot(removed_slot) == kept_slot;
    });
    for (const int edge : removed_edges) removed_edge_of_slot_[edges_[edge].get_other_slot(removed_slot)] = edge;

    // Where both slots have an edge to the same cluster, that of `kept_slot` is updated and the other is deleted.
    std::vector<int>& kept_edges = edges_of_slot_[kept_slot];
    auto output = kept_edges.begin();
    for (const int edge : kept_edges) {
      const int other_slot = edges_[edge].get_other_slot(kept_slot);
      if (edges_[edge].is_deleted() || other_slot == removed_slot) continue;
      const int parallel_edge = removed_edge_of_slot_[other_slot];
      edges_[edge].height = compute_merged_height(kept_slot, removed_slot, other_slot, edge, parallel_edge);
      if (parallel_edge != kNoEdge) edges_[parallel_edge].height = kInfinity;
      *output = edge;
      ++output;
    }
    kept_edges.erase(output, kept_edges.end());
    const Index kept_count = std::ssize(kept_edges);

    // The remaining edges of `removed_slot` are reconnected to `kept_slot`.
    for (const int edge : removed_edges) {
      const int other_slot = edges_[edge].get_other_slot(removed_slot);
      removed_edge_of_slot_[other_slot] = kNoEdge;
      if (edges_[edge].is_deleted()) continue;
      edges_[edge] = {.height = compute_merged_height(kept_slot, removed_slot, other_slot, kNoEdge, edge),
                      .slot_xor = kept_slot ^ other_slot};
      kept_edges.push_back(edge);
    }
    // A cluster may have thousands of edges. In ascending order, they and their units have much better memory locality.
    std::inplace_merge(kept_edges.begin(), kept_edges.begin() + kept_count, kept_edges.end());
  }

  ClusterStore clusters_;
  std::vector<int> slot_of_node_;
  std::vector<int> node_of_slot_;
  std::vector<Edge> edges_;
  /// The indices into `edges_` of each slot's edges, in ascending order.
  std::vector<std::vector<int>> edges_of_slot_;
  /// During merge_edge_lists(), this is the edge from `removed_slot` to each slot. Otherwise it is kNoEdge everywhere.
  std::vector<int> removed_edge_of_slot_;
};

}  // namespace

MergeTree build_contiguous_linkage_tree(const RowMatrix& points, const Graph& graph, Linkage linkage,
                                        const Execution& execution) {
  const auto build_tree = [&](auto cluster_store) {
    RegionAdjacencyGraph clusters(std::move(cluster_store), symmetrize_graph(graph));
    return agglomerate_clusters(clusters, static_cast<int>(points.rows()), execution);
  };
  using enum Linkage;
  switch (linkage) {
    case kComplete:
      return build_tree(MemberSets<kComplete>(points, execution));
    case kAverage:
      return build_tree(MemberSets<kAverage>(points, execution));
    case kWeighted:
      return build_tree(MemberSets<kWeighted>(points, execution));
    case kSingle:
      return build_tree(MemberSets<kSingle>(points, execution));
    default:
      return build_tree(ClusterCenters(points, linkage));
  }
}

}  // namespace indicarta::clustering
