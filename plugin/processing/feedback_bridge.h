#pragma once

#include <QElapsedTimer>
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "core/base/execution.h"

class QgsProcessingFeedback;

namespace indicarta {

/// Forwards a run's progress to Processing and cancellation requests to the run, and times the run's phases. Only the
/// constructing thread calls QGIS; other threads communicate with it through atomic variables.
class FeedbackBridge {
 public:
  explicit FeedbackBridge(QgsProcessingFeedback& feedback);

  /// Returns callbacks that refer to this object.
  [[nodiscard]] ProgressMonitor make_monitor();

  /// Ends the current phase, if there is one, and starts the phase `name`.
  void start_phase(const std::string& name);
  void end_phase();
  /// Returns a line such as "Reading: 0.31 s" for each phase that has ended.
  [[nodiscard]] const std::vector<std::string>& get_phase_durations() const { return phase_durations_; }

 private:
  /// Returns whether the run is cancelled. On the constructing thread, it first synchronizes with `feedback_`.
  bool poll_cancellation();

  QgsProcessingFeedback& feedback_;
  std::thread::id owner_thread_ = std::this_thread::get_id();
  bool must_process_events_;
  QElapsedTimer event_timer_;
  std::atomic<double> progress_ = 0;
  double forwarded_progress_ = 0;
  std::atomic<bool> is_cancelled_ = false;

  /// This is empty between phases.
  std::string phase_name_;
  QElapsedTimer phase_timer_;
  std::vector<std::string> phase_durations_;
};

}  // namespace indicarta
