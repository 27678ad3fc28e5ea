#pragma once

#include <functional>
#include <memory>

#include "core/base/matrix.h"

namespace indicarta {

/// The callbacks through which a host observes and cancels a computation. Either may be empty.
struct ProgressMonitor {
  /// It is called frequently, from any thread.
  std::function<bool()> is_cancelled;
  /// It is called by one thread at a time, with a non-decreasing fraction from 0 to 1.
  std::function<void(double)> on_progress;
};

/// The thread pool, the cancellation flag and the progress of one run. It provides the project's only parallel loop.
///
/// Copies are cheap, and share the thread pool. For bit-identical results with any thread count, let task i write only
/// element i of the output, and sum over blocks whose size does not depend on get_thread_count().
class Execution {
 public:
  /// Uses one thread, and is never cancelled.
  Execution() = default;
  explicit Execution(int thread_count, ProgressMonitor monitor = {});

  /// Every `worker` index that a task receives is below this count, so it is the size for per-thread buffers.
  [[nodiscard]] int get_thread_count() const { return thread_count_; }

  /// Throws Cancelled if the user has cancelled the run. The work between two calls should take well under a second.
  void throw_if_cancelled() const;
  /// Reports that `fraction` of the work is complete, and calls throw_if_cancelled().
  void report_progress(double fraction) const;
  /// Returns a copy for a step whose progress from 0 to 1 maps to the range from `start` to `end` of this progress.
  [[nodiscard]] Execution with_progress_range(double start, double end) const;
  /// Returns a copy for a step that reports no progress.
  [[nodiscard]] Execution without_progress() const { return with_progress_range(0, 0); }

  /// Calls `run_task` for each task index from 0 to `task_count` - 1, on up to get_thread_count() threads, and reports
  /// progress as the tasks complete.
  ///
  /// Within one loop, concurrent tasks have distinct `worker` indices. A loop that starts while another is running,
  /// such as a nested loop, runs only on the calling thread. If tasks throw, the exception of the lowest task index is
  /// rethrown after the running tasks have finished. Starting a loop takes a few microseconds.
  void parallel_for(Index task_count, const std::function<void(Index task, int worker)>& run_task) const;
  /// Like parallel_for(), with one task for each range [`begin`, `end`) of at most `block_size` of the items.
  void parallel_for_blocks(Index item_count, Index block_size,
                           const std::function<void(Index begin, Index end, int worker)>& run_block) const;

 private:
  class SharedState;
  std::shared_ptr<SharedState> shared_state_;
  int thread_count_ = 1;
  double progress_start_ = 0;
  double progress_width_ = 1;
};

}  // namespace indicarta
