#pragma once

#include <string>
#include <vector>

#include "core/sapca/sapca_types.h"

/// States SA-PCA's verdict and its evidence. The text claims no more than the test and the validation have shown.
namespace indicarta {

/// Returns the value of the output VERDICT.
[[nodiscard]] std::string get_verdict_id(SapcaVerdict verdict);

/// Returns the verdict in one line, for a legend.
[[nodiscard]] std::string make_verdict_heading(const SapcaResult& fit);

/// Returns a paragraph with the verdict, its evidence, and what to do with the output.
[[nodiscard]] std::string describe_verdict(const SapcaResult& fit, const SapcaOptions& options);

/// Returns the statistic and the p-value, such as "z = 1.20, p = 0.12". The test must have an outcome other than the
/// untestable ones.
[[nodiscard]] std::string format_test_result(const StationarityTest& test);
/// Returns `stability` rounded down, so that the text never shows a failing value as the minimum.
[[nodiscard]] std::string format_stability(double stability);

}  // namespace indicarta
