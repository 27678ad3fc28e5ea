#include "core/base/execution.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "core/base/errors.h"

namespace indicarta {
namespace {

/// The minimum increase of progress that is reported. It limits a run to 500 calls of ProgressMonitor::on_progress.
constexpr double kProgressStep = 0.002;
/// How often the calling thread polls for cancellation while it waits for the workers.
constexpr std::chrono::milliseconds kCancellationPollInterval(50);

}  // namespace

/// The thread pool and the progress monitor that all copies of an Execution share.
class Execution::SharedState {
 public:
  explicit SharedState(ProgressMonitor monitor) : monitor_(std::move(monitor)) {}

  [[nodiscard]] bool is_cancelled() const { return monitor_.is_cancelled && monitor_.is_cancelled(); }

  void report_progress(double fraction) {
    if (!monitor_.on_progress) return;
    if (fraction < reported_progress_.load(std::memory_order_relaxed) + kProgressStep) return;
    const std::scoped_lock lock(progress_mutex_);
    if (fraction <= reported_progress_) return;
    reported_progress_ = fraction;
    monitor_.on_progress(fraction);
  }

  /// Calls `job(0)` on the calling thread, and `job(worker)` on each pool thread that wakes before that call returns.
  /// If the pool is already running a job, only the calling thread is used. `job` must not throw.
  void run_on_pool(int thread_count, const std::function<void(int worker)>& job) {
    const bool was_busy = is_busy_.exchange(true);
    if (was_busy) {
      job(0);
      return;
    }
    start_job(thread_count, job);
    job(0);
    finish_job();
    is_busy_ = false;
  }

 private:
  void start_job(int thread_count, const std::function<void(int)>& job) {
    {
      const std::scoped_lock lock(mutex_);
      while (std::ssize(threads_) < thread_count - 1) {
        const int worker = static_cast<int>(threads_.size()) + 1;
        threads_.emplace_back([this, worker](const std::stop_token& stop_token) { run_worker(stop_token, worker); });
      }
      job_ = &job;
      ++job_id_;
    }
    job_available_.notify_all();
  }

  /// Prevents further workers from starting the job, and waits for those that are running it.
  void finish_job() {
    std::unique_lock lock(mutex_);
    job_ = nullptr;
    while (!workers_idle_.wait_for(lock, kCancellationPollInterval, [this] { return active_worker_count_ == 0; })) {
      // A host may process a cancellation request only when it is polled on the thread that started the run.
      lock.unlock();
      static_cast<void>(is_cancelled());
      lock.lock();
    }
  }

  void run_worker(const std::stop_token& stop_token, int worker) {
    // std::condition_variable_any would observe `stop_token` itself, but it locks a second mutex in every loop.
    const std::stop_callback wake_on_stop(stop_token, [this] {
      const std::scoped_lock lock(mutex_);
      job_available_.notify_all();
    });
    std::unique_lock lock(mutex_);
    Index last_job_id = 0;
    while (true) {
      job_available_.wait(lock,
                          [&] { return stop_token.stop_requested() || (job_ != nullptr && job_id_ != last_job_id); });
      if (stop_token.stop_requested()) return;
      last_job_id = job_id_;
      const auto& job = *job_;
      ++active_worker_count_;
      lock.unlock();
      job(worker);
      lock.lock();
      --active_worker_count_;
      if (active_worker_count_ == 0) workers_idle_.notify_one();
    }
  }

  ProgressMonitor monitor_;
  std::mutex progress_mutex_;
  std::atomic<double> reported_progress_ = 0;

  std::atomic<bool> is_busy_ = false;
  /// Guards all the members below.
  std::mutex mutex_;
  std::condition_variable job_available_;
  std::condition_variable workers_idle_;
  const std::function<void(int)>* job_ = nullptr;
  Index job_id_ = 0;
  int active_worker_count_ = 0;
  /// It is declared last, so that the threads are stopped and joined before the members that they use are destroyed.
  std::vector<std::jthread> threads_;
};

Execution::Execution(int thread_count, ProgressMonitor monitor)
    : shared_state_(std::make_shared<SharedState>(std::move(monitor))), thread_count_(std::max(thread_count, 1)) {}

void Execution::throw_if_cancelled() const {
  if (shared_state_ && shared_state_->is_cancelled()) throw Cancelled();
}

void Execution::report_progress(double fraction) const {
  if (shared_state_ && progress_width_ > 0) {
    shared_state_->report_progress(progress_start_ + progress_width_ * std::clamp(fraction, 0.0, 1.0));
  }
  throw_if_cancelled();
}

Execution Execution::with_progress_range(double start, double end) const {
  Execution step = *this;
  step.progress_start_ = progress_start_ + progress_width_ * start;
  step.progress_width_ = progress_width_ * (end - start);
  return step;
}

void Execution::parallel_for(Index task_count, const std::function<void(Index, int)>& run_task) const {
  std::atomic<Index> next_task = 0;
  std::atomic<Index> completed_count = 0;
  std::mutex failure_mutex;
  std::exception_ptr first_exception;
  Index first_failed_task = task_count;
  const auto run_tasks = [&](int worker) {
    for (Index task = next_task.fetch_add(1); task < task_count; task = next_task.fetch_add(1)) {
      try {
        run_task(task, worker);
        const Index completed = completed_count.fetch_add(1) + 1;
        report_progress(static_cast<double>(completed) / static_cast<double>(task_count));
      } catch (...) {
        next_task = task_count;
        const std::scoped_lock lock(failure_mutex);
        if (task < first_failed_task) {
          first_failed_task = task;
          first_exception = std::current_exception();
        }
      }
    }
  };
  throw_if_cancelled();
  if (thread_count_ > 1 && task_count > 1) {
    shared_state_->run_on_pool(thread_count_, std::cref(run_tasks));
  } else {
    run_tasks(0);
  }
  if (first_exception) std::rethrow_exception(first_exception);
}

void Execution::parallel_for_blocks(Index item_count, Index block_size,
                                    const std::function<void(Index, Index, int)>& run_block) const {
  const Index block_count = (item_count + block_size - 1) / block_size;
  parallel_for(block_count, [&](Index block, int worker) {
    const Index begin = block * block_size;
    run_block(begin, std::min(item_count, begin + block_size), worker);
  });
}

}  // namespace indicarta
