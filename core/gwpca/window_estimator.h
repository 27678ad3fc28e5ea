#pragma once

#include <functional>

#include "core/gwpca/local_pca.h"
#include "core/gwpca/training_set.h"

namespace indicarta::gwpca {

/// Accumulates the moment sums of the windows of one QueryBatch from their terms.
class WindowAccumulator {
 public:
  /// The rows of a TermChunk index `z` or `proxy_sums`, which must outlive the accumulator.
  WindowAccumulator(const RowMatrix& z, const RowMatrix& proxy_sums, WindowMode mode);

  /// Starts the windows of another batch.
  void clear();
  void add_chunk(const TermChunk& chunk);
  [[nodiscard]] const MomentSums& get_sums() const { return sums_; }
  /// Returns the number of chunks that were added since clear().
  [[nodiscard]] Index get_chunk_count() const { return chunk_count_; }

 private:
  const RowMatrix& z_;
  const RowMatrix& proxy_sums_;
  WindowMode mode_;
  MomentSums sums_;
  Index chunk_count_ = 0;
};

/// One thread's state for estimating the windows of one QueryBatch at a time.
class WindowEstimator {
 public:
  WindowEstimator(const TrainingSet& training_set, Execution execution);

  /// Sets `sizes` and `moments`. Each training unit is left out of its own window.
  void estimate_moments(const QueryBatch& batch, double bandwidth);
  /// Sets `query_values` to the rows of `z` for the units of `batch`. `z` must be in the order of the batch's tree.
  void load_query_values(const QueryBatch& batch, const RowMatrix& z);
  /// Calls the two functions above and decomposes the windows. Returns the leave-one-out errors of the units of `batch`
  /// for 1, 2, …, `component_count` components.
  [[nodiscard]] const BatchVector& compute_cv_errors(const QueryBatch& batch, const RowMatrix& z, double bandwidth,
                                                     Index component_count);
  /// Returns 1 for each window that contains enough units for a covariance of full rank, and 0 for the others.
  [[nodiscard]] SimdBatch make_valid_mask() const {
    return sizes.make_valid_mask(training_set_.get_min_neighbor_count());
  }

  WindowSizes sizes;
  LocalMoments moments;
  LocalPcaSolver pca_solver;
  BatchVector query_values;

 private:
  const TrainingSet& training_set_;
  Execution execution_;
  WindowFinder finder_;
  WindowAccumulator accumulator_;
};

/// Calls `run_task(i, estimator)` in parallel for each i in [0, `task_count`), with one estimator for each thread.
void run_estimation_tasks(const TrainingSet& training_set, Index task_count, const Execution& execution,
                          const std::function<void(Index, WindowEstimator&)>& run_task);

}  // namespace indicarta::gwpca
