#include "core/sapca/search/multilevel_search.h"

#include <algorithm>
#include <cmath>

#include "core/sapca/search/block_search.h"
#include "core/sapca/search/coarsening.h"
#include "core/sapca/search/descent.h"
#include "core/sapca/search/initialization.h"
#include "core/sapca/search/population.h"
#include "core/sapca/search/refinement.h"
#include "core/sapca/search/restart_search.h"

namespace indicarta::sapca {
namespace {

// The constants of this file set the budget of the search. They are empirical: each trades run time against the energy
// reached, and changing one changes results. `./run bench regimes` measures both.

/// The population size and the number of offspring for an effort of 1, up to the reference counts below.
constexpr double kBaseMemberCount = 16;
constexpr double kBaseOffspringCount = 600;
/// The population grows with the square root of the effort, up to this size.
constexpr double kMaxMemberCount = 4 * kBaseMemberCount;

/// Each offspring changes one group. So above kReferenceGroupCount their number grows in proportion to the number of
/// groups, by up to kMaxGroupFactor.
constexpr double kReferenceGroupCount = 5;
constexpr double kMaxGroupFactor = 3;

/// On more nodes an offspring costs more and gains less. So above kReferenceNodeCount their number falls with this
/// power of the node count. An exponent of 1 would hold their total time constant; this one lets it grow with the
/// fourth root of the node count.
constexpr double kReferenceNodeCount = 300;
constexpr double kNodeCountExponent = 0.75;

/// Above this many units, the search starts on blocks.
constexpr int kMaxSingleLevelUnitCount = 600;

/// The coarse level has few enough blocks for several hundred offspring to explore the layout of the groups, and enough
/// of them to represent it.
constexpr double kUnitsPerCoarseBlock = 6;
constexpr double kMinCoarseBlockCount = 150;
constexpr double kMaxCoarseBlockCount = 500;
/// The fine level resolves boundaries and smaller regimes. The limit keeps its time independent of the unit count.
constexpr double kUnitsPerFineBlock = 3;
constexpr double kMaxFineBlockCount = 2500;
/// The fraction of compute_offspring_count() that each level of blocks generates.
constexpr double kCoarseOffspringFraction = 2.0 / 3;
constexpr double kFineOffspringFraction = 1.0 / 3;

/// After the levels of blocks, the population of units has one member for this many offspring. On large inputs the
/// descent of its members dominates the run time, so it shrinks along with the offspring.
constexpr double kOffspringPerSurvivor = 6;
/// Fewer offspring than this are skipped on the units: on such large inputs they cost more than they could gain.
constexpr double kMinUnitOffspringCount = 12;

/// The maximum number of rounds of a restart search for an effort of 1, up to kReferenceGroupCount groups and
/// kRestartUnitCount units. Beyond either it falls with the square, since a round takes longer, and the optima of
/// larger layers are further apart in energy. With fewer than kMinRoundCount rounds, one population is more efficient.
constexpr double kBaseRoundCount = 10;
constexpr double kRestartUnitCount = 8000;
constexpr int kMinRoundCount = 2;

/// The tolerance of the final descent, which is tighter since it runs only once.
constexpr double kFinalTolerance = kRankingTolerance / 10;
/// The trial moves of the final refinement: a minimum, plus a number for an effort of 1 and up to ten variables.
constexpr double kMinTrialCount = 100;
constexpr double kBaseTrialCount = 1e5;

/// These fractions of the progress do not affect results. The first is that of each level of blocks, and the second
/// that of the initial population within any level. The search on the units ends at the third.
constexpr double kBlockLevelProgress = 0.2;
constexpr double kInitializationProgress = 0.2;
constexpr double kUnitLevelEndProgress = 0.9;

int clamp_and_round(double value, double min_value, double max_value) {
  return static_cast<int>(std::lround(std::clamp(value, min_value, max_value)));
}

double compute_offspring_count(const NodeSet& nodes, const EnergyParameters& parameters, double effort) {
  const double group_factor = std::clamp(parameters.group_count / kReferenceGroupCount, 1.0, kMaxGroupFactor);
  const double node_factor = std::min(1.0, std::pow(kReferenceNodeCount / nodes.size(), kNodeCountExponent));
  const double fit_cost = estimate_relative_fit_cost(nodes.get_variable_count());
  return kBaseOffspringCount * effort * group_factor * node_factor / std::sqrt(fit_cost);
}

int compute_round_count(const NodeSet& units, const EnergyParameters& parameters, double effort) {
  const double size_factor = std::min(1.0, kRestartUnitCount / units.size());
  const double group_factor = std::min(1.0, kReferenceGroupCount / parameters.group_count);
  const double fit_cost = estimate_relative_fit_cost(units.get_variable_count());
  return static_cast<int>(kBaseRoundCount * effort * std::pow(size_factor * group_factor, 2) / std::sqrt(fit_cost));
}

/// The settings of one level of blocks.
struct BlockLevel {
  int index = 0;
  double requested_block_count = 0;
  double offspring_fraction = 0;
  /// The number of best members to return.
  int result_count = 0;
};

/// Holds the arguments of run_multilevel_search(), which all levels share.
struct MultilevelSearch {
  const NodeSet& units;
  const EnergyParameters& parameters;
  double effort;
  Seed seed;
  const Execution& execution;

  [[nodiscard]] int get_member_count() const {
    return clamp_and_round(kBaseMemberCount * std::sqrt(effort), 1, kMaxMemberCount);
  }

  /// Evolves a population of blocks whose first members start from `warm_starts`, and returns its best members.
  [[nodiscard]] LabelSets search_block_level(const BlockLevel& level, const LabelSets& warm_starts) const {
    const int block_count = clamp_block_count(level.requested_block_count, units.size(), units.get_variable_count(),
                                              parameters.group_count);
    const Coarsening coarsening(units.get_graph(), block_count, seed);
    const NodeSet blocks(coarsening.graph, units, coarsening.blocks);
    const auto make_labels = [&](int i) {
      return i < std::ssize(warm_starts) ? coarsening.restrict_labels(warm_starts[i])
                                         : make_initial_labels(i, blocks, parameters, seed, execution);
    };
    const Execution step =
        execution.with_progress_range(kBlockLevelProgress * level.index, kBlockLevelProgress * (level.index + 1));
    Population population(blocks, parameters, get_member_count(), make_labels, LocalSearch::kDescent,
                          step.with_progress_range(0, kInitializationProgress));
    const double offspring_count = level.offspring_fraction * compute_offspring_count(blocks, parameters, effort);
    population.generate_offspring(static_cast<int>(offspring_count), derive_seed(seed, level.index),
                                  step.with_progress_range(kInitializationProgress, 1));
    LabelSets best_labels;
    for (const Labeling& member : std::span(population.get_members()).first(level.result_count)) {
      best_labels.push_back(coarsening.prolong_labels(member.get_labels()));
    }
    return best_labels;
  }

  /// Searches the coarse and then the fine blocks, and returns `survivor_count` labelings of the units.
  [[nodiscard]] LabelSets search_block_levels(int survivor_count) const {
    const double unit_count = units.size();
    // Finer blocks have new optima, so only half of their members start from the coarse level's results.
    const BlockLevel coarse_level{.index = 0,
                                  .requested_block_count = std::clamp(unit_count / kUnitsPerCoarseBlock,
                                                                      kMinCoarseBlockCount, kMaxCoarseBlockCount),
                                  .offspring_fraction = kCoarseOffspringFraction,
                                  .result_count = (get_member_count() + 1) / 2};
    LabelSets survivors = search_block_level(coarse_level, {});

    // Either level can rank the optima wrongly, so half of the survivors come from each.
    const int coarse_survivor_count = survivor_count / 2;
    const BlockLevel fine_level{.index = 1,
                                .requested_block_count = std::min(unit_count / kUnitsPerFineBlock, kMaxFineBlockCount),
                                .offspring_fraction = kFineOffspringFraction,
                                .result_count = survivor_count - coarse_survivor_count};
    LabelSets fine_survivors = search_block_level(fine_level, survivors);
    survivors.resize(coarse_survivor_count);
    for (auto& labels : fine_survivors) survivors.push_back(std::move(labels));
    return survivors;
  }

  /// Evolves a population of units, which starts from search_block_levels() on large inputs, and returns its members.
  [[nodiscard]] ElitePool search_units() const {
    const double offspring_count = compute_offspring_count(units, parameters, effort);
    const bool uses_blocks = units.size() > kMaxSingleLevelUnitCount;
    int member_count = get_member_count();
    LabelSets survivors;
    if (uses_blocks) {
      member_count = clamp_and_round(offspring_count / kOffspringPerSurvivor, 1, member_count);
      survivors = search_block_levels(member_count);
    }
    const auto make_labels = [&](int i) {
      return uses_blocks ? std::move(survivors[i]) : make_initial_labels(i, units, parameters, seed, execution);
    };
    const Execution step =
        execution.with_progress_range(uses_blocks ? 2 * kBlockLevelProgress : 0, kUnitLevelEndProgress);
    Population population(units, parameters, member_count, make_labels, LocalSearch::kDescentAndRefinement,
                          step.with_progress_range(0, kInitializationProgress));
    if (offspring_count >= kMinUnitOffspringCount) {
      population.generate_offspring(static_cast<int>(offspring_count), seed,
                                    step.with_progress_range(kInitializationProgress, 1));
    }
    ElitePool pool;
    for (const Labeling& member : population.get_members()) pool.add_member(member);
    return pool;
  }
};

}  // namespace

ElitePool run_multilevel_search(const NodeSet& units, const EnergyParameters& parameters, double effort, Seed seed,
                                const Execution& execution) {
  const MultilevelSearch search{
      .units = units, .parameters = parameters, .effort = effort, .seed = seed, .execution = execution};
  const int round_count = compute_round_count(units, parameters, effort);
  const bool uses_restarts = units.size() > kMaxSingleLevelUnitCount && round_count >= kMinRoundCount;
  ElitePool pool = uses_restarts ? run_restart_search(units, parameters, round_count, seed,
                                                      execution.with_progress_range(0, kUnitLevelEndProgress))
                                 : search.search_units();
  Labeling best = pool.get_best();
  run_descent(best, kFinalTolerance, execution);
  const double max_trial_count =
      kMinTrialCount + kBaseTrialCount * effort / estimate_relative_fit_cost(units.get_variable_count());
  refine_labels_exact(best, static_cast<Index>(max_trial_count), execution);
  pool.add_member(std::move(best));
  return pool;
}

}  // namespace indicarta::sapca
