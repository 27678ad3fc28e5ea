#include "core/neighbors/component_links.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "core/base/disjoint_sets.h"

namespace indicarta {
namespace {

/// The comparison is a strict total order on pairs of units, so Boruvka's algorithm cannot form a cycle.
struct ComponentLink {
  double squared_chord = std::numeric_limits<double>::infinity();
  int low_unit = 0;
  int high_unit = 0;
  auto operator<=>(const ComponentLink&) const = default;
};

struct LabeledSite {
  Position position;
  int unit = 0;
  int label = 0;
};

ComponentLink make_component_link(const LabeledSite& site, const Position& position, int unit) {
  return {compute_squared_chord(site.position, position), std::min(site.unit, unit), std::max(site.unit, unit)};
}

/// A k-d tree whose searches skip the subtrees that lie within the query's own component, which nanoflann cannot do.
class ComponentTree {
 public:
  ComponentTree(const Sites& sites, const Partition& components) : sites_(sites.size()) {
    for (int unit = 0; unit < sites.size(); ++unit) {
      sites_[unit] = {sites.get_position(sites.points[unit]), unit, components.labels[unit]};
    }
    build_subtree(0, static_cast<int>(sites.size()));
  }

  /// Replaces each label with its root in `sets`, and returns the slots of each remaining component.
  std::vector<std::vector<int>> relabel_sites(DisjointSets& sets, int label_count) {
    std::vector<std::vector<int>> slots_by_label(label_count);
    for (int slot = 0; slot < std::ssize(sites_); ++slot) {
      sites_[slot].label = sets.find_root(sites_[slot].label);
      slots_by_label[sites_[slot].label].push_back(slot);
    }
    for (int index = static_cast<int>(nodes_.size()) - 1; index >= 0; --index) {
      Node& node = nodes_[index];
      const int label = sites_[node.begin].label;
      const auto has_label = [label](const LabeledSite& site) { return site.label == label; };
      const bool is_uniform = node.is_leaf()
                                  ? std::ranges::all_of(get_sites(node), has_label)
                                  : nodes_[index + 1].label == label && nodes_[node.right_child].label == label;
      node.label = is_uniform ? label : Partition::kNone;
    }
    std::erase_if(slots_by_label, [](const std::vector<int>& slots) { return slots.empty(); });
    return slots_by_label;
  }

  /// Returns the shortest link from the component that occupies `slots` to another component.
  [[nodiscard]] ComponentLink find_outgoing_link(std::span<const int> slots, const Execution& execution) const {
    ComponentLink best;
    for (const int slot : slots) {
      search_subtree(0, sites_[slot], best);
      if (slot % kSlotsPerCancellationCheck == 0) execution.throw_if_cancelled();
    }
    return best;
  }

 private:
  /// These affect only the speed.
  static constexpr int kMaxLeafSize = 12;
  static constexpr int kSlotsPerCancellationCheck = 256;

  /// The nodes are stored in preorder, so the left child follows its parent.
  struct Node {
    Position low;
    Position high;
    int begin = 0;
    int end = 0;
    int right_child = 0;
    int min_unit = 0;
    /// The label that all sites of the node have, or Partition::kNone if they differ.
    int label = Partition::kNone;

    [[nodiscard]] bool is_leaf() const { return end - begin <= kMaxLeafSize; }
  };

  [[nodiscard]] std::span<const LabeledSite> get_sites(const Node& node) const {
    return std::span(sites_).subspan(node.begin, node.end - node.begin);
  }

  void build_subtree(int begin, int end) {
    const LabeledSite first = sites_[begin];
    Node node{.low = first.position, .high = first.position, .begin = begin, .end = end, .min_unit = first.unit};
    for (const LabeledSite& site : get_sites(node)) {
      node.min_unit = std::min(node.min_unit, site.unit);
      for (int axis = 0; axis < 3; ++axis) {
        node.low[axis] = std::min(node.low[axis], site.position[axis]);
        node.high[axis] = std::max(node.high[axis], site.position[axis]);
      }
    }
    const std::size_t index = nodes_.size();
    nodes_.push_back(node);
    if (node.is_leaf()) return;
    const int split_axis = std::ranges::max({0, 1, 2}, {}, [&](int axis) { return node.high[axis] - node.low[axis]; });
    const int middle = begin + (end - begin) / 2;
    // Coincident sites are split by unit, so that `min_unit` prunes the ties among them.
    std::ranges::nth_element(sites_.begin() + begin, sites_.begin() + middle, sites_.begin() + end, {},
                             [&](const LabeledSite& site) { return std::pair(site.position[split_axis], site.unit); });
    build_subtree(begin, middle);
    nodes_[index].right_child = static_cast<int>(nodes_.size());
    build_subtree(middle, end);
  }

  /// Returns a lower bound on the links from `query` to the sites of other components in `node`.
  [[nodiscard]] static ComponentLink compute_lower_bound(const Node& node, const LabeledSite& query) {
    if (node.label == query.label) return {};
    Position nearest;
    for (int axis = 0; axis < 3; ++axis) {
      nearest[axis] = std::clamp(query.position[axis], node.low[axis], node.high[axis]);
    }
    return make_component_link(query, nearest, node.min_unit);
  }

  void search_subtree(int index, const LabeledSite& query, ComponentLink& best) const {
    const Node& node = nodes_[index];
    if (node.is_leaf()) {
      for (const LabeledSite& site : get_sites(node)) {
        if (site.label != query.label) best = std::min(best, make_component_link(query, site.position, site.unit));
      }
      return;
    }
    std::pair near_child(compute_lower_bound(nodes_[index + 1], query), index + 1);
    std::pair far_child(compute_lower_bound(nodes_[node.right_child], query), node.right_child);
    if (far_child.first < near_child.first) std::swap(near_child, far_child);
    if (near_child.first < best) search_subtree(near_child.second, query, best);
    if (far_child.first < best) search_subtree(far_child.second, query, best);
  }

  std::vector<LabeledSite> sites_;
  std::vector<Node> nodes_;
};

}  // namespace

std::vector<std::pair<int, int>> find_component_links(const Sites& sites, const Partition& components,
                                                      const Execution& execution) {
  if (components.group_count < 2 || sites.size() < 2) return {};
  validate_coordinate_range(compute_bounds(sites.points));
  ComponentTree tree(sites, components);
  DisjointSets sets(components.group_count);
  std::vector<ComponentLink> links;
  while (true) {
    auto component_slots = tree.relabel_sites(sets, components.group_count);
    if (component_slots.size() < 2) break;
    // The largest component is the most expensive to search from, and the others' links reach it anyway.
    component_slots.erase(std::ranges::max_element(component_slots, {}, std::ranges::size));
    std::vector<ComponentLink> outgoing_links(component_slots.size());
    execution.without_progress().parallel_for(std::ssize(component_slots), [&](Index i, int) {
      outgoing_links[i] = tree.find_outgoing_link(component_slots[i], execution);
    });
    for (const ComponentLink& link : outgoing_links) {
      const int low_root = sets.find_root(components.labels[link.low_unit]);
      const int high_root = sets.find_root(components.labels[link.high_unit]);
      // Two components can select the same link.
      if (low_root == high_root) continue;
      sets.merge_sets(low_root, high_root);
      links.push_back(link);
    }
  }
  std::ranges::sort(links);
  const auto get_units = [](const ComponentLink& link) { return std::pair(link.low_unit, link.high_unit); };
  return links | std::views::transform(get_units) | std::ranges::to<std::vector>();
}

}  // namespace indicarta
