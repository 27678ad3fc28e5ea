#pragma once

#include <QThread>

#include <qgsapplication.h>
#include <qgsmessagelog.h>

namespace indicarta {

/// Records the warnings and errors that QGIS logs on the constructing thread during its lifetime. A database provider
/// has no other way to report an interrupted query: its iterator ends as if it had read every row.
class ProviderErrorListener {
 public:
  ProviderErrorListener() {
    const auto on_message = [this, reading_thread = QThread::currentThread()](const QString& message, const QString&,
                                                                              Qgis::MessageLevel level) {
      const bool is_error = level == Qgis::MessageLevel::Warning || level == Qgis::MessageLevel::Critical;
      if (is_error && QThread::currentThread() == reading_thread && first_error_.isEmpty()) first_error_ = message;
    };
    QObject::connect(QgsApplication::messageLog(),
                     qOverload<const QString&, const QString&, Qgis::MessageLevel>(&QgsMessageLog::messageReceived),
                     &connection_context_, on_message, Qt::DirectConnection);
  }

  /// Returns the first message since the last clear(), or an empty string.
  [[nodiscard]] const QString& get_first_error() const { return first_error_; }
  void clear() { first_error_.clear(); }

 private:
  QString first_error_;
  /// Qt disconnects the signal when this object is destroyed.
  QObject connection_context_;
};

}  // namespace indicarta
