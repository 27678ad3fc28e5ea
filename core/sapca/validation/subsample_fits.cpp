#include "core/sapca/validation/subsample_fits.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "core/sapca/search/block_search.h"
#include "core/sapca/search/descent.h"
#include "core/sapca/validation/fold.h"
#include "core/sapca/validation/fold_splits.h"
#include "core/sapca/validation/label_probability.h"
#include "core/stats/rand_index.h"

namespace indicarta::sapca {
namespace {

// The budgets below are empirical. With them the stability predicts what a full search finds after rows are deleted,
// which `./run bench reproducibility` measures.

/// Up to this many units, a subsample is searched on the units themselves, and beyond it on this many blocks.
constexpr int kMaxNodeCount = 600;
/// The number of new members, beside those of the pool.
constexpr int kNewMemberCount = 2;
/// On the units, the population's result is final. On blocks it only competes with the pool's best members.
constexpr int kUnitOffspringCount = 96;
constexpr int kBlockOffspringCount = 24;
/// The number of the pool's members from which each subsample descends on the units.
constexpr int kDescentCount = 2;
/// A subsample that is searched must rank optima of similar energy, which takes a tighter tolerance than a descent
/// alone.
constexpr double kSearchTolerance = kRankingTolerance / 3;
/// Otherwise one round is enough, unless it lowers the energy by this fraction.
constexpr double kDescentTolerance = 0.01;
/// Above this many units, the subsamples only descend from the pool's members. A tenth of the data then changes the
/// ranking of the optima much less than coarse blocks do.
constexpr int kMaxBlockSearchUnitCount = 20'000;

Partition make_subsample_split(Index unit_count) {
  Partition split{.labels = make_index_range(unit_count), .group_count = kSubsampleCount};
  for (int& label : split.labels) label %= kSubsampleCount;
  Random(kValidationSeed).shuffle(split.labels);
  return split;
}

/// Returns the nodes for the search of each subsample, or nothing if a descent suffices.
std::optional<Coarsening> make_search_coarsening(const ElitePool& pool, const Execution& execution) {
  const NodeSet& units = pool.get_best().get_nodes();
  if (pool.get_best().get_parameters().group_count == 1 || units.size() > kMaxBlockSearchUnitCount) return std::nullopt;
  if (units.size() <= kMaxNodeCount) return Coarsening(units.get_graph(), units.size(), kValidationSeed);
  return make_pool_coarsening(pool, kMaxNodeCount, execution);
}

/// Returns the labeling of `nodes` with the lowest energy that a short search finds.
Labeling search_subsample(const NodeSet& nodes, const ElitePool& pool, const std::optional<Coarsening>& coarsening,
                          Seed seed, const Execution& execution) {
  const EnergyParameters parameters = scale_min_group_size(pool.get_best().get_parameters(), nodes);
  const LabelSets optima = pool.list_labels();
  std::vector<Labeling> labelings;
  for (const std::vector<int>& labels : optima) labelings.emplace_back(nodes, parameters, labels);
  if (parameters.group_count == 1) return std::move(labelings.front());
  std::ranges::stable_sort(labelings, {}, &Labeling::get_energy);
  while (std::ssize(labelings) > kDescentCount) labelings.pop_back();
  if (coarsening) {
    const double offspring_count = nodes.size() <= kMaxNodeCount ? kUnitOffspringCount : kBlockOffspringCount;
    const double fit_cost = estimate_relative_fit_cost(nodes.get_variable_count());
    const BlockBudget budget{.member_count = static_cast<int>(optima.size()) + kNewMemberCount,
                             .offspring_count = static_cast<int>(offspring_count / std::sqrt(fit_cost)),
                             .result_count = 1};
    labelings.emplace_back(nodes, parameters,
                           search_blocks(nodes, parameters, *coarsening, budget, optima, seed, execution).front());
  }
  for (Labeling& labeling : labelings)
    run_descent(labeling, coarsening ? kSearchTolerance : kDescentTolerance, execution);
  return std::move(*std::ranges::min_element(labelings, {}, &Labeling::get_energy));
}

/// Returns the group of `labeling` that corresponds to each group of `partition`. The matching is one-to-one and
/// greedy, in descending order of overlap.
std::vector<int> match_groups(const Partition& partition, const Labeling& labeling) {
  Matrix overlaps = compute_contingency_table(partition.labels, labeling.get_labels(), partition.group_count);
  std::vector<int> matches(partition.group_count);
  for (int step = 0; step < partition.group_count; ++step) {
    int row = 0;
    int column = 0;
    overlaps.maxCoeff(&row, &column);
    matches[row] = column;
    overlaps.row(row).setConstant(-1);
    overlaps.col(column).setConstant(-1);
  }
  return matches;
}

/// Returns the groups of `labeling`, renumbered so that group k is its group `matches[k]`.
SubsampleFit make_subsample_fit(const Labeling& labeling, std::span<const int> matches) {
  const int group_count = static_cast<int>(matches.size());
  const Index variable_count = labeling.get_nodes().get_variable_count();
  SubsampleFit fit{.partition = {.labels = list_training_labels(labeling), .group_count = group_count}};
  std::vector<int> new_labels(group_count);
  RowVector global_moments = RowVector::Zero(labeling.get_moments(0).size());
  for (int group = 0; group < group_count; ++group) {
    new_labels[matches[group]] = group;
    fit.group_fits.push_back(labeling.get_fits()[matches[group]]);
    global_moments += labeling.get_moments(group);
  }
  for (int& label : fit.partition.labels) {
    if (label != Partition::kNone) label = new_labels[label];
  }
  fit.global_fit = fit_pca_to_moments(global_moments, variable_count);
  return fit;
}

}  // namespace

void fit_subsamples(RegimeValidation& validation, const Partition& partition, const ElitePool& pool,
                    const Execution& execution) {
  const Execution step_execution = execution.without_progress();
  const NodeSet& units = pool.get_best().get_nodes();
  const Partition split = make_subsample_split(units.size());
  const std::optional<Coarsening> coarsening = make_search_coarsening(pool, step_execution);
  Eigen::MatrixXf probabilities = Eigen::MatrixXf::Ones(units.size(), kSubsampleCount);
  Vector rand_indices = Vector::Constant(kSubsampleCount, kMissing);
  validation.subsample_fits.resize(kSubsampleCount);
  execution.parallel_for(kSubsampleCount, [&](Index index, int) {
    const NodeSet nodes = make_training_nodes(units.get_graph(), units.get_values(), split, static_cast<int>(index));
    const Labeling labeling =
        search_subsample(nodes, pool, coarsening, derive_seed(kValidationSeed, index), step_execution);
    const std::vector<int> matches = match_groups(partition, labeling);
    SubsampleFit& fit = validation.subsample_fits[index];
    fit = make_subsample_fit(labeling, matches);
    if (partition.group_count == 1) return;
    rand_indices(index) = compute_adjusted_rand_index(partition.labels, fit.partition.labels);
    std::vector<int> matched_labels = partition.labels;
    for (int& label : matched_labels) label = matches[label];
    probabilities.col(index) = compute_label_probabilities(matched_labels, labeling, step_execution);
  });
  validation.stability = rand_indices.mean();
  validation.label_probabilities = probabilities.cast<double>().rowwise().mean();
}

}  // namespace indicarta::sapca
