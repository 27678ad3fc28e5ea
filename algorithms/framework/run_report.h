#pragma once

#include <map>
#include <string>
#include <vector>

#include "algorithms/framework/algorithm.h"
#include "algorithms/framework/row_filter.h"

namespace indicarta {

inline constexpr std::size_t kMaxNamedSkippedRows = 100;

/// The facts about a run that the plugin records for every algorithm.
struct RunRecord {
  /// The title of the report. If it is empty, the algorithm's name is the title.
  std::string title;
  std::string layer_name;
  Index used_count = 0;
  Index skipped_count = 0;
  SkipReasons skip_reasons;
  /// The names of the first kMaxNamedSkippedRows skipped rows.
  std::vector<std::string> skipped_names;
  /// The values of RunContext::set_output_value(), keyed by output name.
  std::map<std::string, OutputValue> output_values;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  /// Such as "Indicarta 1.0 in QGIS 3.44.7".
  std::string software;
};

/// Returns a paragraph with the number of skipped rows, the reasons and the first few names.
[[nodiscard]] std::string describe_skipped_rows(const RunRecord& record);

/// Returns a log line for each parameter whose value the algorithm selected.
[[nodiscard]] std::vector<std::string> describe_automatic_values(const Algorithm& algorithm, const RunContext& context,
                                                                 const RunRecord& record);

/// Returns the HTML report: the section on the data used, the algorithm's sections, and the parameter values.
/// It moves the sections out of `result`.
[[nodiscard]] std::string render_run_report(const Algorithm& algorithm, const RunContext& context,
                                            const RunRecord& record, AlgorithmResult& result);

}  // namespace indicarta
