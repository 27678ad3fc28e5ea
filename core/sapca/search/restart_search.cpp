#include "core/sapca/search/restart_search.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "core/sapca/search/block_search.h"
#include "core/sapca/search/descent.h"
#include "core/sapca/search/refinement.h"

namespace indicarta::sapca {
namespace {

// The constants of this file are empirical: each trades run time against the chance of finding the lowest optimum of a
// real layer, and changing one changes results. `./run bench reproducibility` measures both.

/// A round has one restart on compact blocks, which suits large regimes, and the others on blocks of similar values.
constexpr int kRestartsPerRound = 4;
constexpr double kCompactBlockCount = 400;
constexpr double kValueBlockCount = 1200;
constexpr BlockBudget kRestartBudget{.member_count = 8, .offspring_count = 32, .result_count = 2};

/// The pool is recombined on blocks that resolve its members' boundaries.
constexpr double kPoolBlockCount = 800;
constexpr BlockBudget kRecombinationBudget{.member_count = 12, .offspring_count = 96, .result_count = 4};

/// The number of members that are perturbed on the units in each round, and the fraction of units that this relabels.
constexpr int kPerturbationCount = 2;
constexpr double kPerturbedFraction = 1.0 / 3;

/// The optima of a real layer can differ by less than kRankingTolerance, so those whose energy is within this fraction
/// of the best are optimized further, with the tighter tolerance.
constexpr double kContenderMargin = 0.005;
constexpr double kContenderTolerance = kRankingTolerance / 10;

/// The search ends when this fraction of its maximum number of rounds has passed without a better optimum.
constexpr double kStallFraction = 0.4;

/// Returns a copy of `labels` in which a random range of the units has random labels. In spatial order, that range is a
/// region.
std::vector<int> perturb_labels(std::vector<int> labels, int group_count, Random random) {
  const Index first_unit = random.next_index(std::ssize(labels));
  const auto perturbed_count = static_cast<Index>(kPerturbedFraction * static_cast<double>(labels.size()));
  for (Index i = 0; i < perturbed_count; ++i) {
    labels[(first_unit + i) % labels.size()] = static_cast<int>(random.next_index(group_count));
  }
  return labels;
}

class RestartSearch {
 public:
  RestartSearch(const NodeSet& units, const EnergyParameters& parameters, const Execution& execution)
      : units_(units), parameters_(parameters), execution_(execution.without_progress()) {}

  /// Adds the results of independent searches to the pool, and returns whether they all found its best member.
  bool add_restarts(Seed seed) {
    std::vector<LabelSets> results(kRestartsPerRound);
    execution_.parallel_for(kRestartsPerRound,
                            [&](Index i, int) { results[i] = run_restart(i, derive_seed(seed, i)); });
    const std::vector<Labeling> labelings = add_optima(results | std::views::join | std::ranges::to<std::vector>());
    const auto is_best = [&](const Labeling& labeling) { return is_same_optimum(labeling, pool_.get_best()); };
    std::span remaining(labelings);
    for (const LabelSets& result : results) {
      if (std::ranges::none_of(remaining.first(result.size()), is_best)) return false;
      remaining = remaining.subspan(result.size());
    }
    return true;
  }

  /// Adds the offspring of the pool's members, and perturbed copies of its best members.
  void add_offspring(Seed seed) {
    const LabelSets parents = pool_.list_labels();
    const Coarsening coarsening = make_pool_coarsening(pool_, kPoolBlockCount, execution_);
    LabelSets offspring =
        search_blocks(units_, parameters_, coarsening, kRecombinationBudget, parents, seed, execution_);
    for (int i = 0; i < kPerturbationCount; ++i) {
      offspring.push_back(perturb_labels(parents[i % parents.size()], parameters_.group_count, Random(seed, i)));
    }
    add_optima(offspring);
  }

  [[nodiscard]] const ElitePool& get_pool() const { return pool_; }

 private:
  [[nodiscard]] LabelSets run_restart(Index index, Seed seed) const {
    const int group_count = parameters_.group_count;
    const int compact_count =
        clamp_block_count(kCompactBlockCount, units_.size(), units_.get_variable_count(), group_count);
    // The cheapest restart comes last, which balances the threads.
    const Coarsening coarsening = index == kRestartsPerRound - 1
                                      ? Coarsening(units_.get_graph(), compact_count, seed)
                                      : make_value_coarsening(units_, group_count, kValueBlockCount, seed, execution_);
    return search_blocks(units_, parameters_, coarsening, kRestartBudget, {}, seed, execution_);
  }

  /// Descends from each of `starts` on the units, adds the optima to the pool, and returns them in the same order.
  std::vector<Labeling> add_optima(const LabelSets& starts) {
    std::vector<std::optional<Labeling>> optima(starts.size());
    execution_.parallel_for(std::ssize(starts), [&](Index i, int) {
      run_descent(optima[i].emplace(units_, parameters_, starts[i]), kRankingTolerance, execution_);
    });
    for (const auto& optimum : optima) min_energy_ = std::min(min_energy_, optimum->get_energy());
    execution_.parallel_for(std::ssize(starts), [&](Index i, int) {
      if (optima[i]->get_energy() > (1 + kContenderMargin) * min_energy_) return;
      run_descent(*optima[i], kContenderTolerance, execution_);
      refine_labels_batch(*optima[i], execution_);
    });
    std::vector<Labeling> labelings;
    for (auto& optimum : optima) pool_.add_member(labelings.emplace_back(std::move(*optimum)));
    return labelings;
  }

  const NodeSet& units_;
  const EnergyParameters& parameters_;
  Execution execution_;
  ElitePool pool_;
  /// The lowest energy so far after a descent with kRankingTolerance.
  double min_energy_ = std::numeric_limits<double>::infinity();
};

}  // namespace

ElitePool run_restart_search(const NodeSet& units, const EnergyParameters& parameters, int max_round_count, Seed seed,
                             const Execution& execution) {
  const int max_stalled_count = static_cast<int>(std::ceil(kStallFraction * max_round_count));
  RestartSearch search(units, parameters, execution);
  std::optional<Labeling> previous_best;
  int stalled_count = 0;
  for (int round = 0; round < max_round_count && stalled_count < max_stalled_count; ++round) {
    const Seed round_seed = derive_seed(seed, round);
    const bool is_unanimous = search.add_restarts(round_seed);
    search.add_offspring(~round_seed);
    const Labeling& best = search.get_pool().get_best();
    if (round == 0 && is_unanimous) break;
    stalled_count = previous_best && is_same_optimum(*previous_best, best) ? stalled_count + 1 : 0;
    previous_best = best;
    execution.report_progress((round + 1.0) / max_round_count);
  }
  return search.get_pool();
}

}  // namespace indicarta::sapca
