#include "core/sapca/search/quick_search.h"

#include <algorithm>
#include <cmath>

#include "core/sapca/search/descent.h"
#include "core/sapca/search/initialization.h"
#include "core/sapca/search/population.h"

namespace indicarta::sapca {
namespace {

// The constants of this file are empirical. A run makes a quick search for each fold and candidate, so each constant
// trades much run time against the risk that one fold misses a regime, which biases the number of groups upward.
// Changing one changes results. `./run bench study regimes:automatic` measures both effects.

constexpr double kUnitsPerBlock = 6;
constexpr double kMaxBlockCount = 400;

struct SearchBudget {
  int member_count = 0;
  int offspring_count = 0;
};

/// Four members make one cycle of the initialization strategies, and 16 offspring are two generations.
constexpr SearchBudget kColdStartBudget{.member_count = 4, .offspring_count = 16};
/// A warm start is usually near a good optimum already.
constexpr SearchBudget kWarmStartBudget{.member_count = 3, .offspring_count = 6};

/// With many variables, the number of offspring falls with this power of the cost of a fit.
constexpr double kFitCostExponent = 0.25;

/// Above this many units the population is doubled, since the blocks then cost little beside the descent on the units.
constexpr int kLargeUnitCount = 20'000;

/// The tile size for inputs that need several tiles. If the groups hardly differ, flow crosses a whole tile, and these
/// smaller tiles save a third of the time with little loss of quality.
constexpr int kReducedTileSize = kDefaultTileSize / 4;

}  // namespace

Coarsening QuickSearch::make_coarsening(const WeightedGraph& graph, Index variable_count, int max_group_count) {
  const int unit_count = graph.get_node_count();
  const double requested_count = std::min(unit_count / kUnitsPerBlock, kMaxBlockCount);
  return {graph, clamp_block_count(requested_count, unit_count, variable_count, max_group_count), /*seed=*/0};
}

QuickSearch::QuickSearch(const NodeSet& units, const Coarsening& coarsening)
    : units_(&units), coarsening_(&coarsening), blocks_(coarsening.graph, units, coarsening.blocks) {}

Labeling QuickSearch::find_labeling(const EnergyParameters& parameters, Seed seed, const Execution& execution) {
  const int group_count = parameters.group_count;
  if (group_count == 1) return {*units_, parameters, std::vector<int>(units_->size())};

  const bool has_warm_start = block_labeling_ && block_labeling_->get_parameters().group_count == group_count + 1;
  const auto make_labels = [&](int i) {
    return has_warm_start && i == 0 ? merge_groups(*block_labeling_, group_count, execution)
                                    : make_initial_labels(i, blocks_, parameters, seed, execution);
  };
  const SearchBudget budget = has_warm_start ? kWarmStartBudget : kColdStartBudget;
  const int member_count = budget.member_count * (units_->size() > kLargeUnitCount ? 2 : 1);
  const double fit_cost = estimate_relative_fit_cost(units_->get_variable_count());
  const int offspring_count = static_cast<int>(budget.offspring_count / std::pow(fit_cost, kFitCostExponent));
  Population population(blocks_, parameters, member_count, make_labels, LocalSearch::kDescent,
                        execution.without_progress());
  // The complement of `seed` gives the offspring other random streams than the initial labels.
  population.generate_offspring(offspring_count, derive_seed(~seed, group_count), execution.without_progress());
  block_labeling_ = population.get_members().front();

  Labeling labeling(*units_, parameters, coarsening_->prolong_labels(block_labeling_->get_labels()));
  const int tile_size = units_->size() > kDefaultTileSize ? kReducedTileSize : kDefaultTileSize;
  run_descent(labeling, kRankingTolerance, execution, tile_size);
  return labeling;
}

}  // namespace indicarta::sapca
