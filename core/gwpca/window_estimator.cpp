#include "core/gwpca/window_estimator.h"

#include <algorithm>
#include <memory>

namespace indicarta::gwpca {

WindowAccumulator::WindowAccumulator(const RowMatrix& z, const RowMatrix& proxy_sums, WindowMode mode)
    : z_(z), proxy_sums_(proxy_sums), mode_(mode), sums_(z.cols()) {}

void WindowAccumulator::clear() {
  sums_.clear();
  chunk_count_ = 0;
}

void WindowAccumulator::add_chunk(const TermChunk& chunk) {
  // Proxy sums are about zero, so only exact windows can be centered on their nearest units.
  if (chunk_count_ == 0 && mode_ == WindowMode::kExact) sums_.center_on_rows(z_, chunk.rows);
  ++chunk_count_;
  if (chunk.kind == TermKind::kProxyPoints) {
    sums_.add_sums(proxy_sums_, chunk.rows, chunk.weights.data());
  } else {
    sums_.add_units(z_, chunk.rows, chunk.weights.data());
  }
}

WindowEstimator::WindowEstimator(const TrainingSet& training_set, Execution execution)
    : moments(training_set.z.cols()),
      pca_solver(training_set.z.cols(), training_set.window.uses_correlation, training_set.is_graded),
      query_values(training_set.z.cols()),
      training_set_(training_set),
      execution_(std::move(execution)),
      finder_(training_set.tree, training_set.far_field, training_set.window, training_set.get_min_neighbor_count()),
      accumulator_(training_set.z, training_set.far_field.proxy_sums, training_set.far_field.mode) {}

void WindowEstimator::estimate_moments(const QueryBatch& batch, double bandwidth) {
  constexpr Index kChunksPerCancellationCheck = 64;
  accumulator_.clear();
  sizes = finder_.find_terms(batch, bandwidth, [this](const TermChunk& chunk) {
    accumulator_.add_chunk(chunk);
    if (accumulator_.get_chunk_count() % kChunksPerCancellationCheck == 0) execution_.throw_if_cancelled();
  });
  moments.assign_from_sums(accumulator_.get_sums());
}

void WindowEstimator::load_query_values(const QueryBatch& batch, const RowMatrix& z) {
  gather_rows(z, [&](int lane) { return batch.get_row(lane); }, query_values.data());
}

const BatchVector& WindowEstimator::compute_cv_errors(const QueryBatch& batch, const RowMatrix& z, double bandwidth,
                                                      Index component_count) {
  estimate_moments(batch, bandwidth);
  load_query_values(batch, z);
  pca_solver.solve(moments);
  return pca_solver.compute_residuals(moments, query_values, component_count);
}

void run_estimation_tasks(const TrainingSet& training_set, Index task_count, const Execution& execution,
                          const std::function<void(Index, WindowEstimator&)>& run_task) {
  // Blocks amortize the scheduling cost, but there must be enough of them to balance the load.
  constexpr Index kMinBlockCount = 256;
  constexpr Index kMaxBlockSize = 16;
  const Index block_size = std::clamp<Index>(task_count / kMinBlockCount, 1, kMaxBlockSize);
  std::vector<std::unique_ptr<WindowEstimator>> estimators(execution.get_thread_count());
  execution.parallel_for_blocks(task_count, block_size, [&](Index begin, Index end, int worker) {
    if (!estimators[worker]) estimators[worker] = std::make_unique<WindowEstimator>(training_set, execution);
    for (Index i = begin; i < end; ++i) {
      execution.throw_if_cancelled();
      run_task(i, *estimators[worker]);
    }
  });
}

}  // namespace indicarta::gwpca
