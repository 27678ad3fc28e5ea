#pragma once

#include "core/report/document.h"
#include "core/sapca/sapca_types.h"

namespace indicarta {

/// Returns the section that shows the criteria for each candidate number of regimes. It is empty if no search ran.
[[nodiscard]] report::Section make_regime_count_section(const SapcaResult& fit, const SapcaOptions& options);

}  // namespace indicarta
