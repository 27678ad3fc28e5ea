#include "core/sapca/search/descent.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "core/sapca/breadth_first_search.h"

namespace indicarta::sapca {
namespace {

/// Bounds the run time of a descent that converges slowly.
constexpr int kMaxRounds = 20;

constexpr double kInfiniteCost = std::numeric_limits<double>::infinity();

/// Excludes at least `deficit` units of `source_group` from the move of `moving_nodes` to `alpha`, by making that label
/// infinitely costly for them. It excludes those that are nearest in the graph to the group's remaining nodes or, if
/// none remains in `tile`, to the node that gains least from the move.
void enforce_min_group_size(const Labeling& labeling, CostTile& tile, std::span<const int> moving_nodes, int alpha,
                            int source_group, Index deficit) {
  const auto& labels = labeling.get_labels();
  std::vector<bool> is_leaving(labels.size());
  for (const int node : moving_nodes) is_leaving[node] = labels[node] == source_group;

  std::vector<int> remaining_nodes;
  std::pair min_gain_and_node(kInfiniteCost, 0);
  for (int node = tile.first_node; node < tile.get_end_node(); ++node) {
    if (labels[node] != source_group) continue;
    if (!is_leaving[node]) remaining_nodes.push_back(node);
    min_gain_and_node = std::min(min_gain_and_node, {tile.get_cost_decrease(node, source_group, alpha), node});
  }
  if (remaining_nodes.empty()) remaining_nodes.push_back(min_gain_and_node.second);

  const NodeSet& nodes = labeling.get_nodes();
  visit_breadth_first(nodes.get_graph(), remaining_nodes, TraversalScope::kAllNodes, [&](int node, int /*parent*/) {
    if (!is_leaving[node]) return true;
    tile.set_cost(node, alpha, kInfiniteCost);
    deficit -= nodes.get_unit_counts()[node];
    return deficit > 0;
  });
}

/// Applies the best expansion of `alpha`, with enough nodes excluded to keep every group at the minimum size.
/// The costs of `tile` are restored on return.
void expand_label(Labeling& labeling, AlphaExpansion& expansion, CostTile& tile, int alpha) {
  const int group_count = labeling.get_parameters().group_count;
  const auto& labels = labeling.get_labels();
  const auto unit_counts = labeling.get_nodes().get_unit_counts();
  std::vector<bool> is_frozen(group_count);
  for (int group = 0; group < group_count; ++group) is_frozen[group] = labeling.get_size_surplus(group) <= 0;

  std::optional<Vector> original_costs;
  std::span<const int> moving_nodes;
  bool is_feasible = false;
  while (!is_feasible) {
    moving_nodes = expansion.find_best_move(tile, labels, alpha, is_frozen);
    std::vector<Index> leaving_counts(group_count);
    for (const int node : moving_nodes) leaving_counts[labels[node]] += unit_counts[node];
    is_feasible = true;
    for (int group = 0; group < group_count; ++group) {
      const Index deficit = leaving_counts[group] - labeling.get_size_surplus(group);
      if (leaving_counts[group] == 0 || deficit <= 0) continue;
      is_feasible = false;
      if (!original_costs) original_costs = tile.costs.col(alpha);
      enforce_min_group_size(labeling, tile, moving_nodes, alpha, group, deficit);
    }
  }
  for (const int node : moving_nodes) labeling.move_node(node, alpha);
  if (original_costs) tile.costs.col(alpha) = *original_costs;
}

}  // namespace

void run_descent(Labeling& labeling, double relative_tolerance, const Execution& execution, int tile_size) {
  const NodeSet& nodes = labeling.get_nodes();
  const EnergyParameters& parameters = labeling.get_parameters();
  labeling.grow_small_groups();
  labeling.refit_groups();
  AlphaExpansion expansion(nodes.get_graph(), parameters.boundary_cost);
  for (int round = 0; round < kMaxRounds; ++round) {
    const double previous_energy = labeling.get_energy();
    for_each_tile(nodes.size(), tile_size, round, [&](int begin, int end) {
      CostTile tile{.first_node = begin,
                    .costs = nodes.compute_costs(begin, end, labeling.get_fits(), parameters.component_count)};
      for (int alpha = 0; alpha < parameters.group_count; ++alpha) {
        execution.throw_if_cancelled();
        expand_label(labeling, expansion, tile, alpha);
      }
    });
    labeling.refit_groups();
    if (previous_energy - labeling.get_energy() <= relative_tolerance * previous_energy) break;
  }
}

}  // namespace indicarta::sapca
