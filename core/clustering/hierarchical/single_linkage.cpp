#include "core/base/disjoint_sets.h"
#include "core/clustering/hierarchical/tagged_kd_tree.h"
#include "core/clustering/hierarchical/tree_builders.h"

namespace indicarta::clustering {
namespace {

struct Edge {
  double squared_length = kInfinity;
  int source = 0;
  int target = 0;
  auto operator<=>(const Edge&) const = default;
};

/// Returns the cost function for TaggedKdTree that is infinite for points whose tag is `own_tag`, and is the squared
/// distance for the others. The tags must be integers.
auto make_outgoing_cost_function(double own_tag) {
  return [own_tag]<typename T>(const T& squared_distance, const T& min_tag, const T& max_tag) -> T {
    if constexpr (std::is_same_v<T, double>) {
      return min_tag == own_tag ? kInfinity : squared_distance;
    } else {
      // The mask is 1 where both tags equal `own_tag`, and 0 elsewhere. Infinity times 0 would be NaN, so the masked
      // cost is made to overflow instead.
      const T inside_mask = (1 - (min_tag - own_tag).abs() - (max_tag - own_tag).abs()).max(0);
      return squared_distance + inside_mask * std::numeric_limits<typename T::Scalar>::max() * 2;
    }
  };
}

/// Returns the shortest edge from the component that consists of `members` to a unit of another component.
///
/// `tags` holds each unit's component index. `nearest` caches the result of each unit's last search: its nearest unit
/// in another component at that time, or only a lower bound on the squared distance to it.
Edge find_min_outgoing_edge(const TaggedKdTree& kd_tree, const Eigen::ArrayXd& tags, const std::vector<int>& members,
                            std::vector<NeighborCandidate>& nearest, const Execution& execution) {
  const double own_tag = tags(members[0]);
  const auto cost_function = make_outgoing_cost_function(own_tag);
  const auto has_outgoing_edge = [&](int unit) {
    return nearest[unit].node != Partition::kNone && tags(nearest[unit].node) != own_tag;
  };
  const auto get_cached_edge = [&](int unit) {
    return Edge{.squared_length = nearest[unit].cost, .source = unit, .target = nearest[unit].node};
  };
  Edge min_edge{.squared_length = std::numeric_limits<double>::max()};
  for (const int unit : members) {
    if (has_outgoing_edge(unit)) min_edge = std::min(min_edge, get_cached_edge(unit));
  }
  for (const int unit : members) {
    if (nearest[unit].cost >= min_edge.squared_length) continue;
    nearest[unit] = kd_tree.find_nearest(unit, cost_function, {.cost = min_edge.squared_length});
    if (has_outgoing_edge(unit)) min_edge = get_cached_edge(unit);
    execution.throw_if_cancelled();
  }
  return min_edge;
}

/// Returns the members of each set of `sets`, in the order of `units`, and writes each unit's set index to `tags`.
std::vector<std::vector<int>> label_components(DisjointSets& sets, const std::vector<int>& units,
                                               Eigen::ArrayXd& tags) {
  std::vector<std::vector<int>> components;
  std::vector<int> component_of_root(units.size(), Partition::kNone);
  for (const int unit : units) {
    int& component = component_of_root[sets.find_root(unit)];
    if (component == Partition::kNone) {
      component = static_cast<int>(components.size());
      components.emplace_back();
    }
    components[component].push_back(unit);
    tags(unit) = component;
  }
  return components;
}

/// Returns the edges of a Euclidean minimum spanning tree by Boruvka's algorithm. In each round, every component except
/// the largest adds its shortest outgoing edge.
std::vector<Edge> find_minimum_spanning_tree(const RowMatrix& points, const Execution& execution) {
  const Index unit_count = points.rows();
  Eigen::ArrayXd tags = Eigen::ArrayXd::LinSpaced(unit_count, 0, static_cast<double>(unit_count - 1));
  TaggedKdTree kd_tree(points, tags, make_index_range(unit_count), execution);
  const auto units_in_slot_order = kd_tree.list_rows();
  std::vector<NeighborCandidate> nearest(unit_count, {.cost = 0});
  DisjointSets sets(unit_count);
  std::vector<Edge> edges;
  double progress = 0;
  while (std::ssize(edges) < unit_count - 1) {
    auto components = label_components(sets, units_in_slot_order, tags);
    kd_tree.reload_tags();
    components.erase(std::ranges::max_element(components, {}, [](const auto& members) { return members.size(); }));

    // The number of rounds is not known in advance, so each takes a third of the remaining progress range.
    const double next_progress = progress + (1 - progress) / 3;
    std::vector<Edge> outgoing_edges(components.size());
    execution.with_progress_range(progress, next_progress).parallel_for(std::ssize(components), [&](Index i, int) {
      outgoing_edges[i] = find_min_outgoing_edge(kd_tree, tags, components[i], nearest, execution);
    });
    progress = next_progress;

    // Outgoing edges that form a cycle all have the same length, so it does not matter which of them is omitted.
    for (const Edge& edge : outgoing_edges) {
      const int source_root = sets.find_root(edge.source);
      const int target_root = sets.find_root(edge.target);
      if (source_root == target_root) continue;
      sets.merge_sets(target_root, source_root);
      edges.push_back(edge);
    }
  }
  return edges;
}

}  // namespace

MergeTree build_single_linkage_tree(const RowMatrix& points, const Execution& execution) {
  auto edges = find_minimum_spanning_tree(points, execution);
  std::ranges::sort(edges);
  MergeTree tree{.unit_count = static_cast<int>(points.rows())};
  // The root of a unit's set is the node of the cluster that currently contains it.
  DisjointSets node_sets(2 * points.rows());
  for (const Edge& edge : edges) {
    const int source_node = node_sets.find_root(edge.source);
    const int target_node = node_sets.find_root(edge.target);
    const int merged_node = tree.add_merge(source_node, target_node, std::sqrt(edge.squared_length));
    node_sets.merge_sets(merged_node, source_node);
    node_sets.merge_sets(merged_node, target_node);
  }
  return tree;
}

}  // namespace indicarta::clustering
