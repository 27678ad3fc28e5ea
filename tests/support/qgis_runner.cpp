// The functions of algorithm_runner.h that need QGIS headers, and the main() of the test program.
#include <QTemporaryDir>

#include <qgsapplication.h>
#include <qgsprocessingalgorithm.h>
#include <qgsprocessingfeedback.h>
#include <qgsprocessingregistry.h>
#include <qgsvariantutils.h>

#include "plugin/common/qt_strings.h"
#include "plugin/provider.h"
#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

/// Records the log, errors and progress of a run in `result`. It cancels the run at the percentage `cancel_at`.
class RecordingFeedback final : public QgsProcessingFeedback {
 public:
  RecordingFeedback(RunResult& result, std::optional<double> cancel_at)
      : QgsProcessingFeedback(/*logFeedback=*/false), result_(result) {
    connect(this, &QgsFeedback::progressChanged, this, [this, cancel_at](double percent) {
      result_.progress.push_back(percent);
      if (cancel_at && percent >= *cancel_at) cancel();
    });
    if (cancel_at == 0) cancel();
  }

  void pushInfo(const QString& text) override { result_.log += from_qt(text) + "\n"; }
  void pushWarning(const QString& text) override { pushInfo(text); }
  void reportError(const QString& text, bool) override { result_.error += from_qt(text); }

 private:
  RunResult& result_;
};

Cell to_cell(const QVariant& value) {
  if (QgsVariantUtils::isNull(value)) return {};
  if (value.userType() == QMetaType::QString) return from_qt(value.toString());
  return value.toDouble();
}

}  // namespace

RunResult try_run_algorithm(const std::string& id, Arguments arguments, std::optional<double> cancel_at) {
  const QgsProcessingAlgorithm* algorithm =
      QgsApplication::processingRegistry()->algorithmById(to_qt("indicarta:" + id));
  if (algorithm == nullptr) throw std::runtime_error("no algorithm has the id " + id);
  if (!arguments.contains("OUTPUT")) {
    const bool has_raster_output =
        algorithm->parameterDefinition("OUTPUT")->type() == QgsProcessingParameterRasterDestination::typeName();
    arguments["OUTPUT"] = make_temp_path(has_raster_output ? "output.tif" : "output.gpkg");
  }
  QVariantMap parameters;
  for (const auto& [name, value] : arguments) parameters[to_qt(name)] = to_qt(value);

  RunResult result;
  RecordingFeedback feedback(result, cancel_at);
  QgsProcessingContext context;
  if (QString message; !algorithm->checkParameterValues(parameters, context, &message)) {
    result.error = from_qt(message);
    return result;
  }
  const QVariantMap outputs = algorithm->run(parameters, context, &feedback, &result.succeeded);
  for (const auto& [name, value] : outputs.toStdMap()) result.values[from_qt(name)] = to_cell(value);
  return result;
}

std::string make_temp_path(const std::string& file) {
  // The root directory is removed with all its subdirectories when the program exits.
  static const QTemporaryDir root_directory;
  QTemporaryDir directory(root_directory.filePath("XXXXXX"));
  directory.setAutoRemove(false);
  return from_qt(directory.path()) + "/" + file;
}

}  // namespace indicarta::testing

int main(int argc, char** argv) {
  ::testing::InitGoogleMock(&argc, argv);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QTemporaryDir profile_directory;
  QSettings::setDefaultFormat(QSettings::IniFormat);
  QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, profile_directory.path());
  const QgsApplication application(argc, argv, /*GUIenabled=*/false, profile_directory.path());
  QgsApplication::initQgis();
  indicarta::add_provider(/*icon_path=*/{});
  const int exit_status = RUN_ALL_TESTS();
  QgsApplication::exitQgis();
  return exit_status;
}
