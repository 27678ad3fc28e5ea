#pragma once

#include <string>
#include <vector>

#include "algorithms/spatial/local_test_parameters.h"

/// The parts of the summary and the report that the local tests share.
namespace indicarta {

/// Returns the paragraphs of AlgorithmResult::summary. `counts` is a sentence that counts the features which are
/// significant at the level with kMainLevelIndex. `missing_reason` is one that says why a feature can have no p-value.
[[nodiscard]] std::vector<std::string> summarize_local_test(const RunContext& context, const LocalTestInput& input,
                                                            const LocalTestResult& test, const std::string& counts,
                                                            const std::string& missing_reason);

/// Returns the map of `class_panel` beside that of the values.
[[nodiscard]] report::Map make_class_map(const RunContext& context, const LocalTestInput& input,
                                         const report::MapPanel& class_panel, const std::string& caption);

/// Returns the paragraph that says how the p-values of `test` were computed.
[[nodiscard]] report::Paragraph describe_p_values(const LocalTestOptions& options, const LocalTestResult& test);

/// Returns the cells that describe `unit` in a table: its name, its value, `statistic` and its p-value.
[[nodiscard]] std::vector<std::string> make_tested_unit_row(const RunContext& context, const LocalTestInput& input,
                                                            const LocalTestResult& test, int unit, double statistic);

/// Returns the section with the test of Moran's I and the Moran scatter plot, whose points have the colors of
/// `class_panel`. `not_significant_value` is the value of that class in the panel.
[[nodiscard]] report::Section make_moran_section(const LocalTestInput& input, const report::MapPanel& class_panel,
                                                 int not_significant_value);

}  // namespace indicarta
