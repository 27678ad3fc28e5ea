#include "core/clustering/kmeans/multistart.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include "core/clustering/kmeans/boundary_refinement.h"
#include "core/clustering/kmeans/seeding.h"

namespace indicarta::clustering {
namespace {

/// The first stage samples the larger of kMinSampleSize units and kMinSampleSizePerCluster for each cluster, and each
/// later stage kStageGrowthFactor times as many. The values are empirical: a smaller sample is faster, but is more
/// likely to favor a local optimum that is not the best one for all units.
constexpr int kMinSampleSize = 16'384;
constexpr int kMinSampleSizePerCluster = 64;
constexpr Index kStageGrowthFactor = 8;

/// Two runs whose objectives differ by no more than this proportion are treated as the same local optimum.
constexpr double kSameOptimumTolerance = 1e-6;

/// Each round of the swap search runs this many starts in parallel. Run i replaces up to 2 (i + 1) centers.
constexpr int kRunsPerSwapRound = 2;

/// These are arguments of derive_seed(), which give each use of random numbers an independent stream. The swap search
/// of stage s uses kFirstSwapSeedIndex + s.
constexpr int kSamplingSeedIndex = 1;
constexpr int kFirstSwapSeedIndex = 2;

/// Ranks k-means runs by their objective, compute_capped_wss(), on a common evaluation set.
class RestartSelector {
 public:
  RestartSelector(const WeightedPoints& evaluation_set, double radius)
      : evaluation_set_(evaluation_set), radius_(radius) {}

  /// Calls `perform_run(i)` in parallel for each i below `run_count`, and ranks the RelocationResults that it returns.
  void add_runs(Index run_count, const auto& perform_run, const Execution& execution) {
    const Index first_run = std::ssize(centers_of_run_);
    centers_of_run_.resize(first_run + run_count);
    execution.parallel_for(run_count, [&](Index i, int) {
      RelocationResult result = perform_run(i);
      centers_of_run_[first_run + i] = result.centers;
      const double objective =
          compute_capped_wss(evaluation_set_, result.centers, radius_, execution.without_progress());
      // The run index breaks ties, so the best run does not depend on which thread finishes first.
      const std::pair sort_key(objective, first_run + i);
      const std::scoped_lock lock(mutex_);
      if (ranking_.empty() || sort_key < *ranking_.begin()) best_run_ = std::move(result);
      ranking_.insert(sort_key);
    });
  }

  [[nodiscard]] const RelocationResult& get_best_run() const { return best_run_; }

  /// Returns the centers of up to `max_count` runs in ascending order of objective, with one run for each optimum.
  [[nodiscard]] std::vector<RowMatrix> get_best_centers(Index max_count) const {
    std::vector<RowMatrix> best_centers;
    double previous_objective = -1;
    for (const auto& [objective, run] : ranking_) {
      if (std::ssize(best_centers) == max_count) break;
      if (objective <= previous_objective * (1 + kSameOptimumTolerance)) continue;
      best_centers.push_back(centers_of_run_[run]);
      previous_objective = objective;
    }
    return best_centers;
  }

 private:
  const WeightedPoints& evaluation_set_;
  double radius_;
  std::vector<RowMatrix> centers_of_run_;
  /// This guards `ranking_` and `best_run_`.
  std::mutex mutex_;
  /// Each element is an objective and a run index.
  std::set<std::pair<double, Index>> ranking_;
  /// Only the best run keeps its labels.
  RelocationResult best_run_;
};

/// Returns the number of rounds of the swap search in `stage`.
///
/// It grows with the number of clusters, as the number of local optima does, and is limited by the number of starts.
/// Stage 1 repeats a shorter search, to correct an optimum that was best only on the first sample. The divisors are
/// empirical, and trade time against the objective. Wishart's method is excluded, since it may have dissolved centers.
int count_swap_rounds(const KMeansOptions& options, Index stage) {
  if (options.method == KMeansMethod::kWishart || stage > 1) return 0;
  const int divisor = stage == 0 ? 2 : 5;
  return std::min(options.cluster_count, *options.start_count) / divisor;
}

/// Adds the runs of one `stage` on `data` to `selector`: first the initial runs, then those of the swap search.
/// The initial runs start from k-means++ centers in stage 0, and from each of `previous_centers` in later stages.
void run_stage(const WeightedPoints& data, Index stage, const std::vector<RowMatrix>& previous_centers,
               const KMeansOptions& options, RestartSelector& selector, const Execution& execution) {
  const Execution run_execution = execution.without_progress();
  const bool refines_boundaries = stage > 0 && options.method != KMeansMethod::kWishart && options.cluster_count > 1;
  const auto run_from_centers = [&](RowMatrix centers) {
    if (refines_boundaries) centers = refine_boundary_points(data, centers, options.max_iterations, run_execution);
    return run_relocation(data, centers, options, run_execution);
  };

  const Index initial_run_count = stage == 0 ? *options.start_count : std::ssize(previous_centers);
  const int round_count = count_swap_rounds(options, stage);
  const auto get_progress_before_round = [&](int round) {
    const auto total_run_count = static_cast<double>(initial_run_count + kRunsPerSwapRound * round_count);
    return static_cast<double>(initial_run_count + kRunsPerSwapRound * round) / total_run_count;
  };

  const auto perform_initial_run = [&](Index i) {
    if (stage > 0) return run_from_centers(previous_centers[i]);
    return run_from_centers(add_centers(data, {}, options.cluster_count, Random(options.seed, i), run_execution));
  };
  selector.add_runs(initial_run_count, perform_initial_run,
                    execution.with_progress_range(0, get_progress_before_round(0)));

  const Seed swap_seed = derive_seed(options.seed, kFirstSwapSeedIndex + stage);
  for (int round = 0; round < round_count; ++round) {
    // This is a copy, because add_runs() may replace the best run while another thread reads its centers.
    const RowMatrix best_centers = selector.get_best_run().centers;
    const auto perform_swap_run = [&](Index i) {
      const int swap_count = std::min(2 * (static_cast<int>(i) + 1), options.cluster_count / 2);
      const Random random(swap_seed, kRunsPerSwapRound * round + i);
      return run_from_centers(swap_centers(data, best_centers, swap_count, random, run_execution));
    };
    selector.add_runs(
        kRunsPerSwapRound, perform_swap_run,
        execution.with_progress_range(get_progress_before_round(round), get_progress_before_round(round + 1)));
  }
}

}  // namespace

std::vector<Index> compute_stage_sizes(Index unit_count, int cluster_count) {
  std::vector<Index> sizes;
  const Index first_size = std::max(kMinSampleSize, kMinSampleSizePerCluster * cluster_count);
  // A sample of half of the units or more would save too little time.
  for (Index size = first_size; 2 * size < unit_count; size *= kStageGrowthFactor) sizes.push_back(size);
  sizes.push_back(unit_count);
  return sizes;
}

RelocationResult run_multistart_search(const RowMatrix& points, const KMeansOptions& options,
                                       const Execution& execution) {
  const auto stage_sizes = compute_stage_sizes(points.rows(), options.cluster_count);
  const Index stage_count = std::ssize(stage_sizes);
  const Index last_stage = stage_count - 1;
  const auto make_stage_data = [&](Index stage) {
    if (stage == last_stage) return pack_all_points(points);
    const Random random(derive_seed(options.seed, kSamplingSeedIndex), stage);
    return draw_importance_sample(points, stage_sizes[stage], random);
  };
  const auto get_stage_execution = [&](Index stage) {
    return execution.with_progress_range(1.0 * stage / stage_count, (stage + 1.0) / stage_count);
  };

  WeightedPoints data = make_stage_data(0);
  std::vector<RowMatrix> best_centers;
  for (Index stage = 0; stage < last_stage; ++stage) {
    // The runs are ranked on the larger sample of the next stage, to which they were not fitted.
    WeightedPoints next_data = make_stage_data(stage + 1);
    RestartSelector selector(next_data, *options.radius);
    run_stage(data, stage, best_centers, options, selector, get_stage_execution(stage));
    // The square root of the number of initial runs advances. This is empirical: each run of the next stage is about
    // kStageGrowthFactor times as expensive, and advancing half of them gave no better fit.
    const Index initial_run_count = stage == 0 ? *options.start_count : std::ssize(best_centers);
    best_centers = selector.get_best_centers(static_cast<Index>(std::ceil(std::sqrt(initial_run_count))));
    data = std::move(next_data);
  }
  RestartSelector selector(data, *options.radius);
  run_stage(data, last_stage, best_centers, options, selector, get_stage_execution(last_stage));
  return selector.get_best_run();
}

}  // namespace indicarta::clustering
