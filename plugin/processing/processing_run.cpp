#include "plugin/processing/processing_run.h"

#include <QThread>
#include <cmath>

#include <qgsapplication.h>
#include <qgsprocessingfeedback.h>
#include <qgssettings.h>

#include "algorithms/framework/parameters.h"
#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"
#include "plugin/processing/parameter_definitions.h"
#include "plugin/processing/parameter_labels.h"

namespace indicarta {
namespace {

// These are the fractions of the progress bar at which the phases end.
constexpr double kReadingEnd = 0.15;
constexpr double kAnalysisEnd = 0.7;
constexpr double kWritingEnd = 0.99;

std::string describe_software() {
  const QString qgis_version = Qgis::version().section('-', 0, 0);
  return tr("Indicarta %1 in QGIS %2", INDICARTA_VERSION, from_qt(qgis_version));
}

/// A number that is not finite becomes NULL.
QVariant to_variant(const OutputValue& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<qlonglong>(*integer);
  if (const auto* text = std::get_if<std::string>(&value)) return to_qt(*text);
  const double number = std::get<double>(value);
  return std::isfinite(number) ? QVariant(number) : QVariant();
}

}  // namespace

int select_thread_count(const ParameterValue& threads, const QgsProcessingContext& context) {
  if (const auto* requested_count = std::get_if<double>(&threads)) return static_cast<int>(*requested_count);
  // A context's limit is the number of cores, unless the dialog has set one for this run. No setting reaches it.
  const int core_count = QThread::idealThreadCount();
  const int run_limit = context.maximumThreads() != core_count ? context.maximumThreads() : 0;
  const int processing_limit = QgsSettings().value("Processing/Configuration/MAX_THREADS").toInt();
  for (const int limit : {run_limit, processing_limit, QgsApplication::maxThreads()}) {
    if (limit > 0) return limit;
  }
  return core_count;
}

ProcessingRun::ProcessingRun(const QgsProcessingAlgorithm& processing_algorithm, PreparedInputs inputs,
                             const QVariantMap& parameters, QgsProcessingContext& context,
                             QgsProcessingFeedback& feedback)
    : processing_algorithm_(processing_algorithm),
      feedback_(feedback),
      parameter_values_(std::move(inputs.parameter_values)),
      tables_(std::move(inputs.tables)),
      layer_reader_(std::move(inputs.feature_source)),
      output_writer_(processing_algorithm, parameters, context, inputs.data_sources),
      feedback_bridge_(feedback),
      run_execution_(select_thread_count(parameter_values_.at("THREADS"), context), feedback_bridge_.make_monitor()),
      analysis_execution_(run_execution_.with_progress_range(kReadingEnd, kAnalysisEnd)),
      record_{.title = get_common_value<std::string>("TITLE"),
              .layer_name = std::move(inputs.layer_name),
              .software = describe_software()} {}

Dataset ProcessingRun::read_dataset(const ReadOptions& read_options) {
  start_phase(tr("Reading"));
  FilteredRows filtered =
      layer_reader_.read_rows(*this, read_options, get_common_value<std::vector<std::string>>("LABEL_FIELD"),
                              run_execution_.with_progress_range(0, kReadingEnd));
  unit_rows_ = filtered.dataset.rows;
  record_.used_count = std::ssize(unit_rows_);
  record_.skipped_count = std::ssize(filtered.skipped_rows);
  record_.skip_reasons = std::move(filtered.skip_reasons);
  for (const int row : filtered.skipped_rows | std::views::take(kMaxNamedSkippedRows)) {
    record_.skipped_names.push_back(layer_reader_.get_row_name(row));
  }
  return std::move(filtered.dataset);
}

void ProcessingRun::stop_or_warn(const std::string& text) {
  if (get_common_value<bool>("STRICT")) {
    throw InputError(text + " " + tr("If the data are as you intend, set STRICT=false."));
  }
  log_warning(text);
}

void ProcessingRun::warn_of_unused_values() {
  if (!is_seed_used_) warn_if_not_default(*this, "SEED", kDefaultSeed, tr("this run makes no random choice"));
  if (!is_report_requested()) warn_if_not_default(*this, "TITLE", {}, tr("OUTPUT_HTML_FILE is not set"));
}

QVariantMap ProcessingRun::write_outputs(const Algorithm& algorithm, AlgorithmResult& result) {
  if (is_report_requested()) {
    start_phase(tr("Rendering the report"));
    result.files["OUTPUT_HTML_FILE"] = render_run_report(algorithm, *this, record_, result);
  }
  start_phase(tr("Writing"));
  const OutputData data{.result = result,
                        .input = layer_reader_,
                        .unit_rows = unit_rows_,
                        .prefix = get_common_value<std::string>("PREFIX")};
  const std::vector<std::string> warnings =
      output_writer_.write_outputs(data, run_execution_.with_progress_range(kAnalysisEnd, kWritingEnd));
  record_.warnings.append_range(warnings);
  return output_writer_.commit();
}

void ProcessingRun::push_info(std::span<const std::string> paragraphs) {
  for (const std::string& paragraph : paragraphs) {
    feedback_.pushInfo(append_parameter_labels(paragraph, processing_algorithm_));
  }
}

void ProcessingRun::push_warnings() {
  if (record_.skipped_count > 0) feedback_.pushWarning(to_qt(describe_skipped_rows(record_)));
  for (const std::string& warning : record_.warnings) {
    feedback_.pushWarning(append_parameter_labels(warning, processing_algorithm_));
  }
}

void ProcessingRun::write_success_log(const Algorithm& algorithm, const AlgorithmResult& result) {
  for (const std::string& line : feedback_bridge_.get_phase_durations()) feedback_.pushInfo(to_qt(line));
  push_info(describe_automatic_values(algorithm, *this, record_));
  push_info(record_.notes);
  const std::span summary(result.summary);
  push_info(summary.subspan(1));
  push_warnings();
  push_info(summary.first(1));
}

QVariantMap ProcessingRun::execute_algorithm(const Algorithm& algorithm) {
  AlgorithmResult result;
  QVariantMap outputs;
  try {
    result = algorithm.execute_with_advice(*this);
    warn_of_unused_values();
    set_output_value("USED", record_.used_count);
    set_output_value("SKIPPED", record_.skipped_count);
    analysis_execution_.report_progress(1);
    outputs = write_outputs(algorithm, result);
  } catch (const std::exception&) {
    push_info(record_.notes);
    push_warnings();
    throw;
  }
  feedback_bridge_.end_phase();
  feedback_.setProgress(100);
  write_success_log(algorithm, result);

  for (const OutputDescription& output : list_all_value_outputs(algorithm)) {
    const auto entry = record_.output_values.find(output.name);
    outputs[to_qt(output.name)] = entry != record_.output_values.end() ? to_variant(entry->second) : QVariant();
  }
  return outputs;
}

}  // namespace indicarta
