#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "algorithms/framework/algorithm.h"
#include "algorithms/framework/run_report.h"
#include "plugin/input/layer_reader.h"
#include "plugin/input/text_table.h"
#include "plugin/output/output_writer.h"
#include "plugin/processing/feedback_bridge.h"
#include "plugin/processing/prepared_inputs.h"

namespace indicarta {

/// Returns the first limit that is set: `threads`, which is the value of THREADS, the dialog's limit for this run,
/// Processing's setting, QGIS's setting, and the number of cores.
[[nodiscard]] int select_thread_count(const ParameterValue& threads, const QgsProcessingContext& context);

/// The RunContext of one run in Processing. It reads the layer into a Dataset, and writes the AlgorithmResult.
class ProcessingRun final : public RunContext {
 public:
  /// Throws InputError if one of the outputs in `parameters` cannot be written.
  ProcessingRun(const QgsProcessingAlgorithm& processing_algorithm, PreparedInputs inputs,
                const QVariantMap& parameters, QgsProcessingContext& context, QgsProcessingFeedback& feedback);

  /// Executes `algorithm`, writes its outputs and the log, and returns Processing's results by output name.
  [[nodiscard]] QVariantMap execute_algorithm(const Algorithm& algorithm);

  [[nodiscard]] const ParameterValue& get_parameter_value(const std::string& name) const override {
    if (name == "SEED") is_seed_used_ = true;
    return parameter_values_.at(name);
  }
  [[nodiscard]] bool is_output_requested(const std::string& name) const override {
    return output_writer_.is_output_requested(name);
  }
  [[nodiscard]] TextTable read_table(const std::string& name, const std::vector<std::string>& key_columns) override {
    return read_text_table(*this, *tables_.at(name), name, key_columns);
  }
  [[nodiscard]] std::vector<std::string> find_missing_fields(const std::vector<std::string>& names) override {
    return layer_reader_.find_missing_fields(names);
  }
  [[nodiscard]] Dataset read_dataset(const ReadOptions& read_options) override;
  [[nodiscard]] std::string get_unit_name(Index unit) const override {
    return layer_reader_.get_row_name(unit_rows_[unit]);
  }
  [[nodiscard]] RowIds read_row_ids(const std::string& id_field) override {
    return layer_reader_.read_row_ids(id_field);
  }
  [[nodiscard]] std::vector<std::string> list_field_names() const override { return layer_reader_.list_field_names(); }
  [[nodiscard]] CategoricalColumn read_id_column(const std::string& field) const override {
    return layer_reader_.read_id_column(field);
  }
  [[nodiscard]] const Execution& get_execution() const override { return analysis_execution_; }
  void start_phase(const std::string& name) override { feedback_bridge_.start_phase(name); }
  void log_info(const std::string& text) override { record_.notes.push_back(text); }
  void log_warning(const std::string& text) override { record_.warnings.push_back(text); }
  void stop_or_warn(const std::string& text) override;
  void set_output_value(const std::string& name, OutputValue value) override {
    record_.output_values[name] = std::move(value);
  }

 private:
  /// Returns the value of one of the parameters that all algorithms have, or an empty one if it is omitted.
  template <typename T>
  [[nodiscard]] T get_common_value(const std::string& name) const {
    const T* value = std::get_if<T>(&parameter_values_.at(name));
    return value != nullptr ? *value : T();
  }
  /// Warns if SEED or TITLE is set, but had no effect on the run.
  void warn_of_unused_values();
  /// Renders the report, writes and commits all layers and files, and returns their identifiers by output name.
  [[nodiscard]] QVariantMap write_outputs(const Algorithm& algorithm, AlgorithmResult& result);
  /// Sends `paragraphs` to the log, each with the labels of the parameters that it names.
  void push_info(std::span<const std::string> paragraphs);
  void push_warnings();
  /// The log ends with the first paragraph of the summary, which the dialog then has in view.
  void write_success_log(const Algorithm& algorithm, const AlgorithmResult& result);

  const QgsProcessingAlgorithm& processing_algorithm_;
  QgsProcessingFeedback& feedback_;
  std::map<std::string, ParameterValue> parameter_values_;
  std::map<std::string, std::unique_ptr<TableSource>> tables_;
  mutable bool is_seed_used_ = false;
  LayerReader layer_reader_;
  OutputWriter output_writer_;
  FeedbackBridge feedback_bridge_;
  /// The progress of the first spans the whole run, and that of the second spans the analysis.
  Execution run_execution_;
  Execution analysis_execution_;
  RunRecord record_;
  /// Unit u of the dataset is row `unit_rows_[u]` of the layer.
  std::vector<int> unit_rows_;
};

}  // namespace indicarta
