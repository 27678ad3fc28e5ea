#pragma once

#include <string>
#include <variant>
#include <vector>

#include "algorithms/framework/algorithm_result.h"
#include "algorithms/framework/dataset.h"
#include "core/base/execution.h"
#include "core/base/random.h"

namespace indicarta {

/// A parameter's value, validated against its declaration. It is std::monostate if the parameter was omitted.
using ParameterValue = std::variant<std::monostate, bool, double, std::string, std::vector<std::string>, Box>;

/// Identifies every row of INPUT, used or skipped.
struct RowIds {
  /// The field of OUTPUT that has these values.
  std::string field;
  /// One distinct id for each row, in the layer's order.
  std::vector<std::string> ids;
};

/// The cells of a small table as trimmed text, which is empty for NULL.
struct TextTable {
  std::vector<std::string> column_names;
  std::vector<std::vector<std::string>> rows;
  /// The number by which a user finds each row, as in a spreadsheet.
  std::vector<Index> row_numbers;
};

/// The interface between an algorithm and its host during one run. Use it only on the thread that called execute().
class RunContext {
 public:
  virtual ~RunContext() = default;

  /// Algorithms call this through their typed parameters.
  [[nodiscard]] virtual const ParameterValue& get_parameter_value(const std::string& name) const = 0;
  /// Returns whether the user gave a destination for the table or file output `name`.
  [[nodiscard]] virtual bool is_output_requested(const std::string& name) const = 0;
  [[nodiscard]] bool is_report_requested() const { return is_output_requested("OUTPUT_HTML_FILE"); }
  [[nodiscard]] Seed get_seed() const { return static_cast<Seed>(std::get<double>(get_parameter_value("SEED"))); }

  /// Reads the table that the parameter `name` gives. In a file, the header is a row with one of `key_columns`.
  [[nodiscard]] virtual TextTable read_table(const std::string& name, const std::vector<std::string>& key_columns) = 0;
  /// Returns those of `names` that are no field of INPUT. Call it before read_dataset().
  [[nodiscard]] virtual std::vector<std::string> find_missing_fields(const std::vector<std::string>& names) = 0;
  /// Reads and validates INPUT, and skips the unusable rows. Call it once in a run. Most algorithms call it through
  /// VariableParameters::read_dataset().
  [[nodiscard]] virtual Dataset read_dataset(const ReadOptions& read_options) = 0;
  /// Returns the name of a `unit` of the dataset for messages, such as "Capri (feature 12)".
  [[nodiscard]] virtual std::string get_unit_name(Index unit) const = 0;
  /// Returns the values of `id_field`, and throws InputError unless every row has a distinct one. If `id_field` is
  /// empty, returns integers: those of the field that holds the feature ids, or else the row numbers, for which it adds
  /// a field to OUTPUT. Call it after read_dataset().
  [[nodiscard]] virtual RowIds read_row_ids(const std::string& id_field) = 0;
  /// Returns the names of the fields of INPUT. Call it after read_dataset().
  [[nodiscard]] virtual std::vector<std::string> list_field_names() const = 0;
  /// Returns the values of `field` in every row of INPUT, used or skipped, in the layer's order. They may be empty or
  /// repeated. Call it after read_dataset().
  [[nodiscard]] virtual CategoricalColumn read_id_column(const std::string& field) const = 0;
  /// The progress range of the result covers the computation, between reading and writing.
  [[nodiscard]] virtual const Execution& get_execution() const = 0;

  /// Starts a named phase. The log lists the duration of each phase.
  virtual void start_phase(const std::string& name) = 0;
  /// These messages appear in the log and in the report.
  virtual void log_info(const std::string& text) = 0;
  virtual void log_warning(const std::string& text) = 0;
  /// Reports a probable fault in the data, which a check can only infer. Throws InputError with `text` and the advice
  /// to set STRICT=false if the data are as intended. With that setting, it logs `text` as a warning.
  virtual void stop_or_warn(const std::string& text) = 0;
  /// Sets the numeric or text output `name`, overwriting any earlier value. Set the output of each automatic parameter
  /// to the value that was used, whether it was given or selected.
  virtual void set_output_value(const std::string& name, OutputValue value) = 0;
};

}  // namespace indicarta
