#include "core/sapca/search/population.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "core/sapca/breadth_first_search.h"
#include "core/sapca/search/descent.h"
#include "core/sapca/search/refinement.h"

namespace indicarta::sapca {
namespace {

/// The number of offspring that are generated in parallel from one state of the population. It is a constant, so that
/// the result does not depend on the thread count.
constexpr int kGenerationSize = 8;

/// The fraction of the members, worst first, that can no longer be parents at the end of a search. It grows linearly
/// from 0, to shift from exploration to exploitation. The value is empirical.
constexpr double kFinalExcludedFraction = 0.9;

/// Returns true with the probability ½.
bool draw_boolean(Random& random) { return random.next_index(2) == 0; }

/// Moves each node of `group` to the other group that fits it best.
void dissolve_group(Labeling& labeling, int group) {
  const NodeSet& nodes = labeling.get_nodes();
  Matrix costs = nodes.compute_costs(0, nodes.size(), labeling.get_fits(), labeling.get_parameters().component_count);
  costs.col(group).setConstant(std::numeric_limits<double>::infinity());
  for (int node = 0; node < nodes.size(); ++node) {
    if (labeling.get_labels()[node] != group) continue;
    int best_label = 0;
    costs.row(node).minCoeff(&best_label);
    labeling.move_node(node, best_label);
  }
}

/// Copies a random group of `donor` into `offspring`. It replaces either a random group or, with the probability ½,
/// the group that overlaps it most.
void apply_crossover(Labeling& offspring, const Labeling& donor, Random& random) {
  const int group_count = offspring.get_parameters().group_count;
  const Index copied_group = random.next_index(group_count);
  int replaced_group = static_cast<int>(random.next_index(group_count));
  if (draw_boolean(random)) {
    const Matrix overlaps = compute_contingency_table(offspring.get_labels(), donor.get_labels(), group_count);
    overlaps.col(copied_group).maxCoeff(&replaced_group);
  }
  dissolve_group(offspring, replaced_group);
  for (int node = 0; node < offspring.get_nodes().size(); ++node) {
    if (donor.get_labels()[node] == copied_group) offspring.move_node(node, replaced_group);
  }
}

/// Gives `label` to the breadth-first neighborhood of a random node. The number of units in it is log-uniform between
/// the minimum and the mean group size.
void relabel_random_neighborhood(Labeling& labeling, int label, Random& random) {
  const NodeSet& nodes = labeling.get_nodes();
  const EnergyParameters& parameters = labeling.get_parameters();
  double mean_group_size = 0;
  for (int group = 0; group < parameters.group_count; ++group) {
    mean_group_size += labeling.get_group_size(group) / parameters.group_count;
  }
  const double exponent = random.next_uniform();
  double remaining_size = parameters.min_group_size * std::pow(mean_group_size / parameters.min_group_size, exponent);
  const std::array center = {static_cast<int>(random.next_index(nodes.size()))};
  visit_breadth_first(nodes.get_graph(), center, TraversalScope::kAllNodes, [&](int node, int /*parent*/) {
    labeling.move_node(node, label);
    remaining_size -= nodes.get_unit_counts()[node];
    return remaining_size > 0;
  });
}

/// Gives a random neighborhood to a random group, which is first dissolved with the probability ½.
void apply_mutation(Labeling& offspring, Random& random) {
  const int group = static_cast<int>(random.next_index(offspring.get_parameters().group_count));
  if (draw_boolean(random)) dissolve_group(offspring, group);
  relabel_random_neighborhood(offspring, group, random);
}

/// Returns the number of ordered pairs of nodes that share a group in exactly one of the two labelings.
double compute_mirkin_distance(const Labeling& first, const Labeling& second) {
  const Matrix table =
      compute_contingency_table(first.get_labels(), second.get_labels(), first.get_parameters().group_count);
  return table.rowwise().sum().squaredNorm() + table.colwise().sum().squaredNorm() - 2 * table.squaredNorm();
}

}  // namespace

Population::Population(const NodeSet& nodes, const EnergyParameters& parameters, int member_count,
                       const std::function<std::vector<int>(int)>& make_labels, LocalSearch local_search,
                       const Execution& execution)
    : local_search_(local_search) {
  std::vector<std::optional<Labeling>> members(member_count);
  execution.parallel_for(member_count, [&](Index i, int) {
    members[i].emplace(nodes, parameters, make_labels(static_cast<int>(i)));
    apply_local_search(*members[i], execution);
  });
  for (auto& member : members) members_.push_back(std::move(*member));
  sort_members();
}

void Population::generate_offspring(int offspring_count, Seed seed, const Execution& execution) {
  for (int generated_count = 0; generated_count < offspring_count; generated_count += kGenerationSize) {
    const double parent_fraction = 1 - kFinalExcludedFraction * generated_count / offspring_count;
    std::vector<std::optional<Labeling>> generation(std::min(kGenerationSize, offspring_count - generated_count));
    std::vector<Index> similar_members(generation.size());
    execution.without_progress().parallel_for(std::ssize(generation), [&](Index i, int) {
      Random random(seed, generated_count + i);
      generation[i] = make_offspring(parent_fraction, random, execution);
      similar_members[i] = find_most_similar_member(*generation[i]);
    });
    for (Index i = 0; i < std::ssize(generation); ++i) {
      Labeling& member = members_[similar_members[i]];
      if (generation[i]->get_energy() < member.get_energy()) member = std::move(*generation[i]);
    }
    sort_members();
    execution.report_progress(static_cast<double>(generated_count + kGenerationSize) / offspring_count);
  }
}

Labeling Population::make_offspring(double parent_fraction, Random& random, const Execution& execution) const {
  const Index member_count = std::ssize(members_);
  const auto parent = static_cast<Index>(random.next_uniform() * parent_fraction * static_cast<double>(member_count));
  Labeling offspring = members_[parent];
  if (member_count > 1 && draw_boolean(random)) {
    const Index donor = (parent + 1 + random.next_index(member_count - 1)) % member_count;
    apply_crossover(offspring, members_[donor], random);
  } else {
    apply_mutation(offspring, random);
  }
  apply_local_search(offspring, execution);
  return offspring;
}

Index Population::find_most_similar_member(const Labeling& labeling) const {
  Vector distances(std::ssize(members_));
  for (Index i = 0; i < distances.size(); ++i) distances(i) = compute_mirkin_distance(labeling, members_[i]);
  Index nearest_index = 0;
  distances.minCoeff(&nearest_index);
  return nearest_index;
}

void Population::apply_local_search(Labeling& labeling, const Execution& execution) const {
  run_descent(labeling, kRankingTolerance, execution);
  if (local_search_ == LocalSearch::kDescentAndRefinement) refine_labels_batch(labeling, execution);
}

void Population::sort_members() { std::ranges::stable_sort(members_, {}, &Labeling::get_energy); }

}  // namespace indicarta::sapca
