#pragma once

#include "core/sapca/sapca_types.h"

namespace indicarta {

/// Throws InputError if `options` are invalid for all data with `variable_count` variables. fit_sapca() calls it too.
void validate_sapca_options(const SapcaOptions& options, Index variable_count);

}  // namespace indicarta
