#include "core/sapca/search/initialization.h"

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

#include "core/sapca/search/descent.h"

namespace indicarta::sapca {
namespace {

enum class Strategy {
  /// Fits more groups than requested, and merges them. This rarely leaves two regimes in one group.
  kMergedGroups,
  /// Takes the graph Voronoi cells of random centers.
  kVoronoiCells,
  /// Takes random labels, which suits groups that are spatially scattered.
  kRandomLabels,
};

/// Half of the members start from merged groups, and the others add diversity.
constexpr std::array kStrategyCycle = {Strategy::kMergedGroups, Strategy::kRandomLabels, Strategy::kMergedGroups,
                                       Strategy::kVoronoiCells};

/// The descent before merging only has to separate the regimes, so its tolerance is loose.
constexpr double kOversegmentationTolerance = 10 * kRankingTolerance;

/// Fits groups around the first nodes of `shuffled_nodes`, and merges them down to `parameters.group_count`.
std::vector<int> oversegment_and_merge(const NodeSet& nodes, const EnergyParameters& parameters,
                                       std::span<const int> shuffled_nodes, const Execution& execution) {
  // More groups make it likelier that each regime gets one, but slow the descent. The surplus is empirical.
  const int extra_group_count = 2 + parameters.group_count / 2;
  EnergyParameters oversegmented = parameters;
  oversegmented.group_count = std::min(nodes.size(), parameters.group_count + extra_group_count);
  oversegmented.min_group_size = parameters.min_group_size * parameters.group_count / oversegmented.group_count;
  Partition cells = partition_by_nearest_center(nodes.get_graph(), shuffled_nodes.first(oversegmented.group_count));
  Labeling labeling(nodes, oversegmented, std::move(cells.labels));
  run_descent(labeling, kOversegmentationTolerance, execution);
  return merge_groups(std::move(labeling), parameters.group_count, execution);
}

/// Returns the total weight of the edges between each pair of groups.
Matrix compute_boundary_weights(const Labeling& labeling) {
  const WeightedGraph& graph = labeling.get_nodes().get_graph();
  const auto& labels = labeling.get_labels();
  const int group_count = labeling.get_parameters().group_count;
  Matrix weights = Matrix::Zero(group_count, group_count);
  for (int node = 0; node < graph.get_node_count(); ++node) {
    for (const WeightedEdge edge : graph.get_edges(node)) weights(labels[edge.target], labels[node]) += edge.weight;
  }
  return weights;
}

/// Returns the source and the target, among `groups`, of the merge that increases the energy least.
std::pair<int, int> find_cheapest_merge(const Labeling& labeling, std::span<const int> groups,
                                        std::span<const Vector> distance_coefficients, const Execution& execution) {
  const EnergyParameters& parameters = labeling.get_parameters();
  const Matrix boundary_weights = compute_boundary_weights(labeling);
  std::tuple cheapest(std::numeric_limits<double>::infinity(), groups[0], groups[1]);
  for (const int source : groups) {
    execution.throw_if_cancelled();
    const double residual_sum = labeling.get_fits()[source].get_residual_sum(parameters.component_count);
    for (const int target : groups) {
      if (target == source) continue;
      const double residual_increase = labeling.get_moments(source).dot(distance_coefficients[target]) - residual_sum;
      const double energy_increase = residual_increase - parameters.boundary_cost * boundary_weights(source, target);
      cheapest = std::min(cheapest, {energy_increase, source, target});
    }
  }
  const auto [energy_increase, source, target] = cheapest;
  return {source, target};
}

}  // namespace

std::vector<int> make_initial_labels(int member_index, const NodeSet& nodes, const EnergyParameters& parameters,
                                     Seed seed, const Execution& execution) {
  Random random(derive_seed(seed, parameters.group_count), member_index);
  std::vector<int> permutation = make_index_range(nodes.size());
  random.shuffle(permutation);
  const Strategy strategy = kStrategyCycle[member_index % kStrategyCycle.size()];
  if (strategy == Strategy::kRandomLabels) {
    for (int& value : permutation) value %= parameters.group_count;
    return permutation;
  }
  if (strategy == Strategy::kVoronoiCells) {
    return partition_by_nearest_center(nodes.get_graph(), std::span(permutation).first(parameters.group_count)).labels;
  }
  return oversegment_and_merge(nodes, parameters, permutation, execution);
}

std::vector<int> make_value_labels(const NodeSet& units, const EnergyParameters& parameters, Seed seed) {
  const RowMatrix& z = units.get_values();
  Random random(seed);
  RowMatrix centers(parameters.group_count, z.cols());
  for (auto center : centers.rowwise()) center = z.row(random.next_index(z.rows()));
  std::vector<int> labels(z.rows());
  for (Index unit = 0; unit < z.rows(); ++unit) {
    (centers.rowwise() - z.row(unit)).rowwise().squaredNorm().minCoeff(&labels[unit]);
  }
  return labels;
}

std::vector<int> merge_groups(Labeling labeling, int target_group_count, const Execution& execution) {
  const int component_count = labeling.get_parameters().component_count;
  const auto& labels = labeling.get_labels();
  std::vector<int> remaining_groups = make_index_range(labeling.get_parameters().group_count);
  std::vector<Vector> distance_coefficients;
  for (const PcaResult& fit : labeling.get_fits()) {
    distance_coefficients.push_back(compute_distance_coefficients(fit, component_count));
  }
  while (std::ssize(remaining_groups) > target_group_count) {
    const auto [source, target] = find_cheapest_merge(labeling, remaining_groups, distance_coefficients, execution);
    for (int node = 0; node < std::ssize(labels); ++node) {
      if (labels[node] == source) labeling.move_node(node, target);
    }
    std::erase(remaining_groups, source);
    if (std::ssize(remaining_groups) == target_group_count) break;
    labeling.refit_groups();
    distance_coefficients[target] = compute_distance_coefficients(labeling.get_fits()[target], component_count);
  }
  std::vector<int> renumbered_labels = labels;
  for (int& label : renumbered_labels) {
    label = static_cast<int>(std::ranges::lower_bound(remaining_groups, label) - remaining_groups.begin());
  }
  return renumbered_labels;
}

}  // namespace indicarta::sapca
