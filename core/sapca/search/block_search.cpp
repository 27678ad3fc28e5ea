#include "core/sapca/search/block_search.h"

#include <algorithm>
#include <ranges>

#include "core/sapca/search/initialization.h"
#include "core/sapca/search/population.h"

namespace indicarta::sapca {
namespace {

/// With fewer units in a block, a search on blocks costs nearly as much as one on the units. The value is empirical.
constexpr double kMinUnitsPerBlock = 4;
/// A group whose cost exceeds a unit's lowest by this many boundary costs, which is the degree of a typical polygon,
/// cannot win that unit whatever its neighbors' labels. Larger differences therefore need not separate two units.
constexpr double kDecisiveEdgeCount = 6;
/// One in this many new members starts from make_value_labels() instead of make_initial_labels().
constexpr int kValueStartPeriod = 4;

int select_block_count(const NodeSet& units, int group_count, double max_block_count) {
  const double requested_count = std::min(max_block_count, units.size() / kMinUnitsPerBlock);
  return clamp_block_count(requested_count, units.size(), units.get_variable_count(), group_count);
}

}  // namespace

Coarsening make_value_coarsening(const NodeSet& units, int group_count, double max_block_count, Seed seed,
                                 const Execution& execution) {
  Random random(seed);
  RowMatrix features = units.get_values();
  for (auto column : features.colwise()) column *= 0.5 + random.next_uniform();
  return {units.get_graph(), features, select_block_count(units, group_count, max_block_count), execution};
}

Coarsening make_pool_coarsening(const ElitePool& pool, double max_block_count, const Execution& execution) {
  const NodeSet& units = pool.get_best().get_nodes();
  const EnergyParameters& parameters = pool.get_best().get_parameters();
  const int group_count = parameters.group_count;
  const auto& members = pool.get_members();
  // Without a boundary cost every difference is decisive, and the mean residual sets the scale instead.
  const double max_cost =
      std::max(kDecisiveEdgeCount * parameters.boundary_cost, pool.get_best().get_residual_sum() / units.size());
  RowMatrix features(units.size(), std::ssize(members) * group_count);
  for (Index i = 0; i < std::ssize(members); ++i) {
    Matrix costs = units.compute_costs(0, units.size(), members[i].get_fits(), parameters.component_count);
    costs.colwise() -= costs.rowwise().minCoeff().eval();
    features.middleCols(i * group_count, group_count) = costs.cwiseMin(max_cost);
  }
  return {units.get_graph(), features, select_block_count(units, group_count, max_block_count), execution};
}

LabelSets search_blocks(const NodeSet& units, const EnergyParameters& parameters, const Coarsening& coarsening,
                        const BlockBudget& budget, std::span<const std::vector<int>> warm_starts, Seed seed,
                        const Execution& execution) {
  const NodeSet blocks(coarsening.graph, units, coarsening.blocks);
  const auto make_labels = [&](int i) {
    if (i < std::ssize(warm_starts)) return coarsening.restrict_labels(warm_starts[i]);
    const int new_index = i - static_cast<int>(warm_starts.size());
    if (new_index % kValueStartPeriod != 1) return make_initial_labels(new_index, blocks, parameters, seed, execution);
    return coarsening.restrict_labels(make_value_labels(units, parameters, derive_seed(seed, i)));
  };
  Population population(blocks, parameters, budget.member_count, make_labels, LocalSearch::kDescent, execution);
  // The complement of `seed` gives the offspring other random streams than the initial labels.
  population.generate_offspring(budget.offspring_count, ~seed, execution);
  ElitePool distinct_members;
  for (const Labeling& member : population.get_members()) distinct_members.add_member(member);
  LabelSets results;
  for (const Labeling& member : distinct_members.get_members() | std::views::take(budget.result_count)) {
    results.push_back(coarsening.prolong_labels(member.get_labels()));
  }
  return results;
}

}  // namespace indicarta::sapca
