#include "core/composite_index/uncertainty.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/composite_index/classification.h"
#include "core/composite_index/error_code.h"
#include "core/stats/order_statistic.h"

namespace indicarta {
namespace {

constexpr int kLaneCount = RunningOrderStatistic::kLaneCount;
/// Ranks are stored as floats, which represent integers exactly up to this limit.
constexpr Index kMaxUnitCount = 1 << 24;
constexpr Index kUnitsPerTask = 1024;

/// Returns the number of simulations in the 5% tail at each end of a rank interval, rounded up.
int get_tail_count(int simulation_count) { return (simulation_count + 19) / 20; }

/// Returns the number of SIMD groups, each of kLaneCount units, that hold `unit_count` units.
Index get_group_count(Index unit_count) { return (unit_count + kLaneCount - 1) / kLaneCount; }

struct Simulation {
  /// The ranks among all rows, padded to a whole number of SIMD groups.
  Eigen::ArrayXf ranks;
  /// Likewise for the ranks within the periods. It is empty without periods.
  Eigen::ArrayXf period_ranks;
  float max_top_class_rank = 0;
  float min_bottom_class_rank = 0;
};

/// Accumulates each unit's rank interval and class frequencies, without storing the simulated ranks.
class RankAccumulator {
 public:
  RankAccumulator(Index unit_count, int simulation_count)
      : unit_count_(unit_count),
        simulation_count_(simulation_count),
        lower_bounds_(get_group_count(unit_count),
                      RunningOrderStatistic(get_tail_count(simulation_count), simulation_count)),
        negated_upper_bounds_(lower_bounds_),
        top_class_counts_(Eigen::ArrayXf::Zero(get_group_count(unit_count) * kLaneCount)),
        bottom_class_counts_(top_class_counts_) {}

  void add_batch(std::span<const Simulation> batch, const Execution& execution) {
    execution.parallel_for_blocks(std::ssize(lower_bounds_), kUnitsPerTask / kLaneCount,
                                  [&](Index begin, Index end, int) { add_groups(batch, begin, end); });
  }

  /// All simulations must have been added.
  [[nodiscard]] RankUncertainty get_uncertainty() const {
    RankUncertainty uncertainty{.p_top = top_class_counts_.head(unit_count_).cast<double>() / simulation_count_,
                                .p_bottom = bottom_class_counts_.head(unit_count_).cast<double>() / simulation_count_};
    for (Index i = 0; i < unit_count_; ++i) {
      const Index group = i / kLaneCount;
      const int lane = static_cast<int>(i % kLaneCount);
      uncertainty.rank_low.push_back(static_cast<int>(lower_bounds_[group].get_result(lane)));
      uncertainty.rank_high.push_back(static_cast<int>(-negated_upper_bounds_[group].get_result(lane)));
    }
    return uncertainty;
  }

 private:
  /// Adds the ranks of the SIMD groups [`begin`, `end`).
  void add_groups(std::span<const Simulation> batch, Index begin, Index end) {
    // The first loop reads each simulation's ranks sequentially, which brings them into the cache for the second.
    const auto units = Eigen::seqN(begin * kLaneCount, (end - begin) * kLaneCount);
    for (const Simulation& simulation : batch) {
      // Ranks are integers, so each clamped difference is 1 within the class and 0 outside it.
      top_class_counts_(units) += (simulation.max_top_class_rank + 1 - simulation.ranks(units)).max(0.0F).min(1.0F);
      bottom_class_counts_(units) +=
          (simulation.ranks(units) + 1 - simulation.min_bottom_class_rank).max(0.0F).min(1.0F);
    }
    for (Index group = begin; group < end; ++group) {
      for (const Simulation& simulation : batch) {
        const Eigen::ArrayXf& all_ranks =
            simulation.period_ranks.size() > 0 ? simulation.period_ranks : simulation.ranks;
        const RunningOrderStatistic::LaneValues ranks = all_ranks.segment<kLaneCount>(group * kLaneCount);
        lower_bounds_[group].add_values(ranks);
        negated_upper_bounds_[group].add_values(-ranks);
      }
    }
  }

  Index unit_count_;
  int simulation_count_;
  /// One element per SIMD group.
  std::vector<RunningOrderStatistic> lower_bounds_;
  std::vector<RunningOrderStatistic> negated_upper_bounds_;
  /// One element per unit, with the padding of Simulation::ranks.
  Eigen::ArrayXf top_class_counts_;
  Eigen::ArrayXf bottom_class_counts_;
};

void validate_simulation_size(Index unit_count, int simulation_count, int batch_size, int thread_count) {
  // A Ranking takes about this much for its ranks, its order, its sorted values and the buffers of the radix sort.
  constexpr Index kRankingBytesPerUnit = 40;
  constexpr Index kFloatBytes = sizeof(float);

  if (unit_count > kMaxUnitCount) {
    throw InputError(CompositeIndexErrorCode::kSimulationTooLarge,
                     tr("Ranks can be simulated for at most %1 units; got %2.", kMaxUnitCount, unit_count));
  }
  const Index window_size = RunningOrderStatistic::get_window_size(get_tail_count(simulation_count), simulation_count);
  const Index bytes_per_unit = 2 * (window_size + batch_size) * kFloatBytes + thread_count * kRankingBytesPerUnit;
  require_memory(static_cast<double>(unit_count * bytes_per_unit), tr("Simulating ranks"),
                 CompositeIndexErrorCode::kSimulationTooLarge);
}

/// Returns the numbers of rows in the lowest and in the highest class. `ranking` is that of `index`.
std::pair<Index, Index> count_extreme_classes(const Vector& index, const Ranking& ranking, const IndexUnits& units,
                                              int class_count) {
  if (units.base_rows.empty()) {
    const std::vector<Index> class_starts = ranking.find_class_starts(class_count, units.populations);
    return {class_starts.front(), index.size() - class_starts.back()};
  }
  const std::vector<double> breaks = fit_class_breaks(index, ranking, units, class_count);
  return {(index.array() <= breaks.front()).count(), (index.array() > breaks.back()).count()};
}

/// Computes the ranks and the class limits of `simulation` from its `index`. `ranking` is scratch space.
void rank_simulation(const Vector& index, const ScenarioSampler& sampler, Ranking& ranking, Simulation& simulation) {
  ranking.compute_ranks(index);
  const auto [bottom_count, top_count] =
      count_extreme_classes(index, ranking, sampler.get_units(), sampler.get_fit().model.get_class_count());
  std::ranges::copy(ranking.get_ranks(), simulation.ranks.data());
  simulation.max_top_class_rank = static_cast<float>(top_count);
  simulation.min_bottom_class_rank = static_cast<float>(index.size() - bottom_count + 1);
  if (simulation.period_ranks.size() == 0) return;
  std::ranges::copy(rank_within_periods(index, ranking, sampler.get_units()), simulation.period_ranks.data());
}

}  // namespace

RankUncertainty simulate_rank_uncertainty(const ScenarioSampler& sampler, const Execution& execution) {
  const Index unit_count = sampler.get_fit().scores.index.size();
  const int simulation_count = sampler.get_options().simulation_count;
  const int max_batch_size = std::min(sampler.get_batch_size(), simulation_count);
  validate_simulation_size(unit_count, simulation_count, max_batch_size, execution.get_thread_count());

  const Execution step_execution = execution.without_progress();
  const Index padded_count = get_group_count(unit_count) * kLaneCount;
  const Index period_rank_count = sampler.get_units().period_rows.empty() ? 0 : padded_count;
  RankAccumulator accumulator(unit_count, simulation_count);
  std::vector<Simulation> batch(max_batch_size, {.ranks = Eigen::ArrayXf::Zero(padded_count),
                                                 .period_ranks = Eigen::ArrayXf::Zero(period_rank_count)});
  std::vector<Vector> indices(max_batch_size);
  std::vector<Ranking> worker_rankings(execution.get_thread_count());
  for (int batch_start = 0; batch_start < simulation_count; batch_start += max_batch_size) {
    const int batch_size = std::min(max_batch_size, simulation_count - batch_start);
    std::vector<ScenarioSampler::Streams> draws(batch_size);
    for (int s = 0; s < batch_size; ++s) draws[s].fill(batch_start + s);
    sampler.compute_indices(draws, indices, step_execution);
    step_execution.parallel_for(batch_size, [&](Index s, int worker) {
      rank_simulation(indices[s], sampler, worker_rankings[worker], batch[s]);
    });
    accumulator.add_batch(std::span(batch).first(batch_size), step_execution);
    execution.report_progress(static_cast<double>(batch_start + batch_size) / simulation_count);
  }
  return accumulator.get_uncertainty();
}

}  // namespace indicarta
