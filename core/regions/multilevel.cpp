#include "core/regions/multilevel.h"

#include <algorithm>
#include <cmath>

#include "core/regions/annealing.h"
#include "core/regions/bound_repair.h"

namespace indicarta::regions {
namespace {

// In trials on real and synthetic layers, other values of these constants changed the objective by 2% or less.

/// The sweeps on each annealed level.
constexpr int kSweepCount = 20;
/// A level is annealed if it has this many times the nodes of the last annealed one.
constexpr double kMinLevelRatio = 2.5;
/// Each pass draws its relative temperature from this range, uniformly in the logarithm.
constexpr double kMinTemperature = 0.12;
constexpr double kMaxTemperature = 1.2;
/// The share of the mutations that split and merge regions. The others anneal the parent from a random level.
constexpr double kSplitAndMergeShare = 0.4;
/// The share of those in which two random regions merge even if others are more similar.
constexpr double kForcedMergeShare = 0.4;
/// The share of the passes from a feasible parent that use BoundMode::kHard, which cannot fail under a tight bound.
constexpr double kHardBoundShare = 0.3;
/// The work limit of the repair after a penalized pass, for each edge. It is about the cost of that pass.
constexpr double kRepairWorkPerEdge = 50;

}  // namespace

Solution MultilevelSearch::evaluate_regions(Partition regions) const {
  const double value = evaluate_objective(graph_, regions, objective_, execution_);
  return {.regions = std::move(regions), .value = value};
}

Solution MultilevelSearch::construct_solution() {
  Hierarchy hierarchy = make_hierarchy();
  return refine_top_nodes(hierarchy, BoundMode::kPenalized);
}

Solution MultilevelSearch::merge_regions(const Partition& regions) {
  Hierarchy hierarchy = coarsen_regions(regions, regions.group_count);
  return refine_top_nodes(hierarchy, BoundMode::kHard);
}

Solution MultilevelSearch::mutate_solution(const Partition& parent) {
  if (random_.next_uniform() < kSplitAndMergeShare) return split_and_merge(parent);
  const double nodes_per_region = static_cast<double>(graph_.get_node_count()) / region_count_;
  const double node_count = region_count_ * std::pow(nodes_per_region, random_.next_uniform());
  Hierarchy hierarchy = coarsen_regions(parent, static_cast<int>(node_count));
  return refine_regions(hierarchy, hierarchy.restrict_regions(parent), draw_bound_mode());
}

Solution MultilevelSearch::combine_solutions(const Partition& parent, const Partition& other_parent) {
  std::vector<Index> classes(graph_.get_node_count());
  for (int node = 0; node < graph_.get_node_count(); ++node) {
    classes[node] = Index{parent.labels[node]} * region_count_ + other_parent.labels[node];
  }
  Hierarchy hierarchy = make_hierarchy();
  hierarchy.coarsen_within(std::move(classes), region_count_);
  return refine_regions(hierarchy, hierarchy.restrict_regions(parent), draw_bound_mode());
}

Hierarchy MultilevelSearch::coarsen_regions(const Partition& regions, int node_count) {
  Hierarchy hierarchy = make_hierarchy();
  hierarchy.coarsen_within({regions.labels.begin(), regions.labels.end()}, node_count);
  return hierarchy;
}

Solution MultilevelSearch::refine_regions(Hierarchy& hierarchy, Partition regions, BoundMode mode) {
  const bool is_penalized = mode == BoundMode::kPenalized && objective_.min_weight > 0;
  std::vector<double> penalties(is_penalized ? region_count_ : 0);
  const double temperature = kMinTemperature * std::pow(kMaxTemperature / kMinTemperature, random_.next_uniform());
  const AnnealingSchedule schedule{.relative_temperature = temperature, .sweep_count = kSweepCount};
  int annealed_node_count = region_count_;
  while (true) {
    const NodeGraph& graph = hierarchy.get_top_graph();
    const bool is_finest = hierarchy.get_level_count() == 1;
    if (is_finest || graph.get_node_count() >= kMinLevelRatio * annealed_node_count) {
      regions = anneal_regions(graph, std::move(regions), objective_, schedule, penalties, random_, execution_);
      annealed_node_count = graph.get_node_count();
      execution_.report_progress(static_cast<double>(annealed_node_count) / graph_.get_node_count());
    }
    if (is_finest) break;
    regions = hierarchy.pop_level(regions);
  }
  return evaluate_regions(is_penalized ? repair_deficits(std::move(regions)) : std::move(regions));
}

Hierarchy MultilevelSearch::make_hierarchy() { return {graph_, objective_, region_count_, random_, execution_}; }

Solution MultilevelSearch::refine_top_nodes(Hierarchy& hierarchy, BoundMode mode) {
  hierarchy.coarsen(region_count_);
  return refine_regions(hierarchy, {.labels = make_index_range(region_count_), .group_count = region_count_}, mode);
}

Solution MultilevelSearch::split_and_merge(Partition parent) {
  if (random_.next_uniform() < kForcedMergeShare) {
    const NodeGraph region_graph = contract_nodes(graph_, parent, execution_);
    const auto region = static_cast<int>(random_.next_index(region_count_));
    const std::span<const Edge> edges = region_graph.get_edges(region);
    if (!edges.empty())
      std::ranges::replace(parent.labels, region, edges[random_.next_index(std::ssize(edges))].target);
  }
  // Stopping early leaves the regions split where a merge costs the most.
  Hierarchy hierarchy = coarsen_regions(parent, region_count_ + static_cast<int>(random_.next_index(region_count_)));
  return refine_top_nodes(hierarchy, BoundMode::kPenalized);
}

Partition MultilevelSearch::repair_deficits(Partition regions) {
  BoundRepair repair(graph_, std::move(regions), objective_.min_weight, random_, execution_);
  if (!repair.remove_deficits(kRepairWorkPerEdge * static_cast<double>(graph_.edges.size()))) {
    return repair.get_regions();
  }
  const AnnealingSchedule schedule{.relative_temperature = kMinTemperature, .sweep_count = kSweepCount / 2};
  return anneal_regions(graph_, repair.get_regions(), objective_, schedule, {}, random_, execution_);
}

MultilevelSearch::BoundMode MultilevelSearch::draw_bound_mode() {
  return random_.next_uniform() < kHardBoundShare ? BoundMode::kHard : BoundMode::kPenalized;
}

}  // namespace indicarta::regions
