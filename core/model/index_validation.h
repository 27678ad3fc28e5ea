#pragma once

#include <expected>
#include <string>

#include "core/composite_index/index_model.h"

namespace indicarta {

/// Checks that `model` can score `variable_count` columns. The error is a clause that names the invalid part.
[[nodiscard]] std::expected<void, std::string> check_index_model(const CompositeIndexModel& model,
                                                                 Index variable_count);

}  // namespace indicarta
