#include "core/gwpca/stationarity.h"

#include <algorithm>
#include <memory>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/gwpca/bandwidth_search.h"
#include "core/gwpca/window_estimator.h"

namespace indicarta::gwpca {
namespace {

// These limits bound the time of one permutation. They are empirical, and trade power for time. The significance level
// does not depend on them, because they apply to the observed data and the permutations alike.

/// The maximum number of batches at which the statistic is evaluated, for one bandwidth and for several.
constexpr Index kMaxBatchCountForOneBandwidth = 512;
constexpr Index kMaxBatchCountForBandwidthGrid = 128;
/// With more variables than this, those maxima are reduced in proportion.
constexpr Index kMaxVariableCountForFullSample = 16;
/// The bandwidth is selected on every (m / kVariablesPerStride)-th batch, but on at least kMinSelectionBatchCount
/// batches. With many variables, each unit is more informative about the bandwidth, and far more costly.
constexpr Index kVariablesPerStride = 12;
constexpr Index kMinSelectionBatchCount = 12;
/// The windows are coarse if exact ones would have more terms than this in total.
constexpr double kMaxExactTermCount = 300'000;
/// The windows of a geometric grid of bandwidths have at most about this many times the terms of the widest.
constexpr Index kMaxGridTermRatio = 4;

/// A statistic that is below the observed one by less than this fraction of the total variance is tied with it.
constexpr double kStatisticTolerance = 1e-11;

/// The windows of one batch at one bandwidth. They depend only on the sites, so all permutations share them.
struct CachedWindows {
  /// A TermChunk that owns its data.
  struct Chunk {
    TermKind kind;
    std::vector<int> rows;
    BatchVector weights;
  };

  Index first_row = 0;
  int query_count = 0;
  /// It is 0 in unused lanes, and in lanes whose window contains too few units.
  SimdBatch valid_mask;
  std::vector<Chunk> chunks;
};

/// It is indexed by bandwidth, and then by sampled batch.
using WindowCache = std::vector<std::vector<CachedWindows>>;

WindowCache build_window_cache(const TrainingSet& training_set, const FarFieldApproximation& far_field,
                               const std::vector<Index>& batch_indices, const std::vector<double>& bandwidths,
                               const Execution& execution) {
  const Index min_neighbor_count = training_set.get_min_neighbor_count();
  WindowCache cache(bandwidths.size(), std::vector<CachedWindows>(batch_indices.size()));
  execution.parallel_for(std::ssize(batch_indices), [&](Index i, int) {
    WindowFinder finder(training_set.tree, far_field, training_set.window, min_neighbor_count);
    const QueryBatch batch = training_set.tree.get_batch(batch_indices[i]);
    for (Index b = 0; b < std::ssize(bandwidths); ++b) {
      CachedWindows& windows = cache[b][i];
      windows.first_row = batch.first_row;
      windows.query_count = batch.query_count;
      const WindowSizes sizes = finder.find_terms(batch, bandwidths[b], [&](const TermChunk& chunk) {
        windows.chunks.push_back({.kind = chunk.kind,
                                  .rows = std::vector(chunk.rows.begin(), chunk.rows.end()),
                                  .weights = BatchVector(chunk.weights.begin(), chunk.weights.end())});
      });
      windows.valid_mask = sizes.make_valid_mask(min_neighbor_count);
      windows.valid_mask.tail(kBatchWidth - batch.query_count).setZero();
    }
  });
  return cache;
}

/// One thread's state for evaluating cached windows under a permutation of the units among the sites.
class PermutationEvaluator {
 public:
  PermutationEvaluator(const TrainingSet& training_set, const FarFieldApproximation& far_field, Execution execution)
      : training_set_(training_set),
        far_field_(far_field),
        execution_(std::move(execution)),
        accumulator_(training_set.z, proxy_sums_, far_field.mode),
        moments_(training_set.z.cols()),
        pca_solver_(training_set.z.cols(), training_set.window.uses_correlation, training_set.is_graded),
        query_values_(training_set.z.cols()) {}

  /// Permutation 0 is the identity, which gives the observed data.
  void draw_permutation(Seed seed, Index permutation_index) {
    permutation_ = make_index_range(training_set_.tree.size());
    if (permutation_index > 0) Random(seed, permutation_index).shuffle(permutation_);
    if (far_field_.mode == WindowMode::kCoarse) {
      compute_coarse_sums(training_set_.tree, far_field_, training_set_.z, permutation_, proxy_sums_, execution_);
    }
  }

  /// Returns the index of the bandwidth with the minimum leave-one-out error.
  [[nodiscard]] Index select_bandwidth(const WindowCache& cache, int component_count, double error_scale) {
    if (cache.size() == 1) return 0;
    Vector errors(std::ssize(cache));
    for (Index b = 0; b < errors.size(); ++b) errors[b] = compute_cv_error(cache[b], component_count);
    return find_min_error_index(errors, error_scale);
  }

  /// Returns the standard deviation of the first eigenvalue over the valid windows of `batches`.
  [[nodiscard]] double compute_statistic(const std::vector<CachedWindows>& batches) {
    std::vector<double> first_eigenvalues;
    for (const CachedWindows& windows : batches) {
      estimate_moments(windows);
      moments_.add_unit(query_values_);
      pca_solver_.solve(moments_);
      const SimdBatch& batch_eigenvalues = pca_solver_.eigen_solver.get_eigenvalues()[0];
      for (int lane = 0; lane < kBatchWidth; ++lane) {
        if (windows.valid_mask[lane] > 0) first_eigenvalues.push_back(batch_eigenvalues[lane]);
      }
    }
    if (first_eigenvalues.size() < 2) return 0;
    const Eigen::ArrayXd values = Eigen::ArrayXd::Map(first_eigenvalues.data(), std::ssize(first_eigenvalues));
    return std::sqrt((values - values.mean()).square().sum() / (values.size() - 1));
  }

 private:
  [[nodiscard]] double compute_cv_error(const std::vector<CachedWindows>& batches, int component_count) {
    const Index max_stride = std::ssize(batches) / kMinSelectionBatchCount;
    const Index stride = std::max<Index>(1, std::min(training_set_.z.cols() / kVariablesPerStride, max_stride));
    double error_sum = 0;
    for (Index i = 0; i < std::ssize(batches); i += stride) {
      estimate_moments(batches[i]);
      pca_solver_.solve(moments_);
      const SimdBatch& errors = pca_solver_.compute_residuals(moments_, query_values_, component_count).back();
      error_sum += errors.head(batches[i].query_count).sum();
    }
    return error_sum;
  }

  /// Sets `moments_` and `query_values_`. Each unit is left out of its own window.
  void estimate_moments(const CachedWindows& windows) {
    execution_.throw_if_cancelled();
    accumulator_.clear();
    for (const CachedWindows::Chunk& chunk : windows.chunks) {
      // The proxy sums already reflect the permutation.
      const std::span<const int> rows = chunk.kind == TermKind::kUnits ? permute_rows(chunk.rows) : chunk.rows;
      accumulator_.add_chunk({.kind = chunk.kind, .rows = rows, .weights = chunk.weights});
    }
    moments_.assign_from_sums(accumulator_.get_sums());
    const auto get_row = [&](int lane) {
      return permutation_[windows.first_row + std::min(lane, windows.query_count - 1)];
    };
    gather_rows(training_set_.z, get_row, query_values_.data());
  }

  /// The result is valid until the next call.
  [[nodiscard]] const std::vector<int>& permute_rows(const std::vector<int>& rows) {
    permuted_rows_.resize(rows.size());
    std::ranges::transform(rows, permuted_rows_.begin(), [&](int row) { return permutation_[row]; });
    return permuted_rows_;
  }

  const TrainingSet& training_set_;
  const FarFieldApproximation& far_field_;
  Execution execution_;
  /// The site in tree row i has the values `training_set_.z.row(permutation_[i])`.
  std::vector<int> permutation_;
  std::vector<int> permuted_rows_;
  RowMatrix proxy_sums_;
  WindowAccumulator accumulator_;
  LocalMoments moments_;
  LocalPcaSolver pca_solver_;
  BatchVector query_values_;
};

std::vector<Index> sample_evaluated_batches(const TrainingSet& training_set, Index bandwidth_count) {
  const Index max_batch_count = bandwidth_count > 1 ? kMaxBatchCountForBandwidthGrid : kMaxBatchCountForOneBandwidth;
  return training_set.tree.sample_batches(max_batch_count * kMaxVariableCountForFullSample /
                                          std::max(kMaxVariableCountForFullSample, training_set.z.cols()));
}

/// Returns a coarse approximation if exact windows would be too slow, and no approximation otherwise.
FarFieldApproximation build_test_far_field(const TrainingSet& training_set, const std::vector<double>& bandwidths,
                                           Index batch_count, const Execution& execution) {
  const double term_count = training_set.estimate_term_count(bandwidths.back(), execution) * batch_count *
                            std::min(std::ssize(bandwidths), kMaxGridTermRatio);
  if (term_count <= kMaxExactTermCount) return {};
  const Index m = training_set.z.cols();
  FarFieldApproximation far_field = build_coarse_far_field(training_set.tree, m);
  const double bytes_per_thread = 1.0 * sizeof(double) * far_field.positions.size() * get_moment_count(m);
  require_memory(execution.get_thread_count() * bytes_per_thread, tr("The stationarity test"),
                 GwpcaErrorCode::kStationarityTestExceedsMemory);
  return far_field;
}

/// `statistics[0]` is the observed statistic, and the others are simulated.
double compute_p_value(const std::vector<double>& statistics, double total_variance) {
  const double min_extreme_statistic = statistics[0] - kStatisticTolerance * total_variance;
  const auto extreme_count =
      std::ranges::count_if(statistics, [&](double statistic) { return statistic >= min_extreme_statistic; });
  return static_cast<double>(extreme_count) / std::ssize(statistics);
}

}  // namespace

StationarityResult run_stationarity_test(const TrainingSet& training_set, const std::vector<double>& bandwidths,
                                         int component_count, int simulation_count, Seed seed,
                                         const Execution& execution) {
  constexpr double kCacheProgress = 0.02;
  const std::vector<Index> batch_indices = sample_evaluated_batches(training_set, std::ssize(bandwidths));
  const FarFieldApproximation far_field =
      build_test_far_field(training_set, bandwidths, std::ssize(batch_indices), execution);
  const WindowCache cache = build_window_cache(training_set, far_field, batch_indices, bandwidths,
                                               execution.with_progress_range(0, kCacheProgress));

  const RowMatrix& z = training_set.z;
  const double error_scale = training_set.compute_error_scale(component_count);
  std::vector<double> statistics(simulation_count + 1);
  Index observed_bandwidth_index = 0;
  std::vector<std::unique_ptr<PermutationEvaluator>> evaluators(execution.get_thread_count());
  execution.with_progress_range(kCacheProgress, 1).parallel_for(std::ssize(statistics), [&](Index i, int worker) {
    std::unique_ptr<PermutationEvaluator>& evaluator = evaluators[worker];
    if (!evaluator) evaluator = std::make_unique<PermutationEvaluator>(training_set, far_field, execution);
    evaluator->draw_permutation(seed, i);
    const Index bandwidth_index = evaluator->select_bandwidth(cache, component_count, error_scale);
    statistics[i] = evaluator->compute_statistic(cache[bandwidth_index]);
    if (i == 0) observed_bandwidth_index = bandwidth_index;
  });

  const double total_variance = training_set.window.uses_correlation ? z.cols() : z.squaredNorm() / z.rows();
  StationarityResult result{.observed_statistic = statistics[0],
                            .simulated_statistics = std::vector(statistics.begin() + 1, statistics.end()),
                            .p_value = compute_p_value(statistics, total_variance),
                            .bandwidth = bandwidths[observed_bandwidth_index],
                            .is_coarse = far_field.mode == WindowMode::kCoarse};
  for (const CachedWindows& windows : cache[observed_bandwidth_index]) {
    result.evaluated_unit_count += static_cast<Index>(windows.valid_mask.sum());
  }
  return result;
}

}  // namespace indicarta::gwpca
