#pragma once

#include <string>
#include <vector>

#include "algorithms/common/map_builder.h"
#include "algorithms/sapca/sapca_run.h"

/// The summary and the report of `sapca`.
namespace indicarta {

/// Returns "Regime 1", "Regime 2", …
[[nodiscard]] std::vector<std::string> make_regime_names(int regime_count);

/// Returns the paragraphs that open the log and the report. The first is the verdict.
[[nodiscard]] std::vector<std::string> summarize_sapca(const SapcaRun& run);
[[nodiscard]] std::vector<report::Section> make_sapca_sections(const SapcaRun& run, const MapBuilder& map_builder);
[[nodiscard]] std::vector<std::string> list_sapca_citations(const SapcaResult& fit);

}  // namespace indicarta
