#include "plugin/processing/feedback_bridge.h"

#include <QThread>

#include <qgsapplication.h>
#include <qgsprocessingfeedback.h>

#include "core/base/text.h"

namespace indicarta {

FeedbackBridge::FeedbackBridge(QgsProcessingFeedback& feedback)
    : feedback_(feedback),
      // qgis_process runs algorithms on its main thread, and receives Ctrl-C only through the event loop.
      must_process_events_(QgsApplication::platform() == "qgis_process" && QThread::currentThread() == qApp->thread()) {
  event_timer_.start();
}

bool FeedbackBridge::poll_cancellation() {
  constexpr int kEventIntervalMilliseconds = 20;
  if (std::this_thread::get_id() != owner_thread_) return is_cancelled_;
  if (const double progress = progress_; progress > forwarded_progress_) {
    forwarded_progress_ = progress;
    feedback_.setProgress(100 * progress);
  }
  if (must_process_events_ && event_timer_.hasExpired(kEventIntervalMilliseconds)) {
    QCoreApplication::processEvents();
    event_timer_.restart();
  }
  if (feedback_.isCanceled()) is_cancelled_ = true;
  return is_cancelled_;
}

ProgressMonitor FeedbackBridge::make_monitor() {
  return {.is_cancelled = [this] { return poll_cancellation(); },
          .on_progress = [this](double fraction) { progress_ = fraction; }};
}

void FeedbackBridge::start_phase(const std::string& name) {
  end_phase();
  phase_name_ = name;
  phase_timer_.start();
}

void FeedbackBridge::end_phase() {
  if (phase_name_.empty()) return;
  const double seconds = static_cast<double>(phase_timer_.elapsed()) / 1000;
  phase_durations_.push_back(tr("%1: %2 s", phase_name_, format_fixed(seconds, 2)));
  phase_name_.clear();
}

}  // namespace indicarta
