#include "core/regions/exact_search.h"

#include <bit>
#include <functional>
#include <limits>

namespace indicarta::regions {
namespace {

/// A set of nodes, with one bit for each.
using NodeSet = unsigned;

constexpr double kInfeasible = std::numeric_limits<double>::infinity();

bool contains_node(NodeSet set, int node) { return (set >> node & 1) != 0; }

bool is_connected(const NodeGraph& graph, NodeSet set) {
  NodeSet reached = 0;
  NodeSet pending = std::bit_floor(set);
  while (pending != 0) {
    const int node = std::countr_zero(pending);
    reached |= 1U << node;
    for (const Edge edge : graph.get_edges(node)) pending |= 1U << edge.target;
    pending &= set & ~reached;
  }
  return reached == set;
}

/// Returns the partition into `region_count` connected regions whose costs have the lowest combination, if that is
/// finite. `compute_cost(set, nodes)` is the cost of a region, and `combine` must be non-decreasing in both arguments.
std::optional<Partition> minimize_over_partitions(const NodeGraph& graph, int region_count, auto compute_cost,
                                                  auto combine) {
  const NodeSet full_set = (1U << graph.get_node_count()) - 1;
  std::vector<double> costs(full_set + 1, kInfeasible);
  for (NodeSet set = 1; set <= full_set; ++set) {
    if (!is_connected(graph, set)) continue;
    std::vector<int> nodes = make_index_range(graph.get_node_count());
    std::erase_if(nodes, [&](int node) { return !contains_node(set, node); });
    costs[set] = compute_cost(set, nodes);
  }
  // `values[set]` is the optimum for `set` with the regions so far, and `last_regions[k][set]` is region k of it.
  std::vector<double> values = costs;
  std::vector last_regions(region_count, std::vector<NodeSet>(full_set + 1));
  for (int region = 1; region < region_count; ++region) {
    // A set depends on its proper subsets, so descending order can overwrite `values`.
    for (NodeSet set = full_set; set > 0; --set) {
      values[set] = kInfeasible;
      // The last region contains the highest node, and `rest` runs over the subsets without it.
      const NodeSet others = set ^ std::bit_floor(set);
      for (NodeSet rest = others; rest != 0; rest = (rest - 1) & others) {
        const double value = combine(values[rest], costs[set ^ rest]);
        if (value >= values[set]) continue;
        values[set] = value;
        last_regions[region][set] = set ^ rest;
      }
    }
  }
  if (values[full_set] == kInfeasible) return std::nullopt;
  Partition regions{.labels = std::vector<int>(graph.get_node_count()), .group_count = region_count};
  NodeSet remaining = full_set;
  for (int region = region_count - 1; region > 0; --region) {
    const NodeSet members = last_regions[region][remaining];
    for (int node = 0; node < graph.get_node_count(); ++node) {
      if (contains_node(members, node)) regions.labels[node] = region;
    }
    remaining ^= members;
  }
  return regions;
}

}  // namespace

std::optional<Partition> find_optimal_regions(const NodeGraph& graph, const Objective& objective, int region_count) {
  const auto compute_cost = [&](NodeSet set, const std::vector<int>& nodes) {
    const auto size = static_cast<double>(nodes.size());
    Weight weight = 0;
    RowVector mean = RowVector::Zero(graph.means.cols());
    for (const int node : nodes) {
      weight += graph.weights[node];
      mean += graph.means.row(node) / size;
    }
    if (weight < objective.min_weight) return kInfeasible;
    double cost = objective.compute_size_cost(size);
    for (const int node : nodes) {
      cost += (graph.means.row(node) - mean).squaredNorm();
      for (const Edge edge : graph.get_edges(node)) {
        if (!contains_node(set, edge.target)) cost += objective.cut_cost * edge.link_count / 2;
      }
    }
    return cost;
  };
  return minimize_over_partitions(graph, region_count, compute_cost, std::plus());
}

double maximize_min_total(const NodeGraph& graph, const Vector& values, int region_count) {
  const auto compute_cost = [&](NodeSet /*set*/, const std::vector<int>& nodes) { return -values(nodes).sum(); };
  const Partition regions = minimize_over_partitions(graph, region_count, compute_cost, std::ranges::max).value();
  double min_total = kInfeasible;
  for (const auto& nodes : regions.list_group_members()) min_total = std::min(min_total, values(nodes).sum());
  return min_total;
}

}  // namespace indicarta::regions
