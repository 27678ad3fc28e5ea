#pragma once

#include <string>
#include <vector>

#include "plugin/input/table_source.h"

namespace indicarta {

/// Implements RunContext::read_table() for `source`, which is the value of the parameter `name`. Throws InputError if
/// it has no rows, or more than kMaxTableRows.
[[nodiscard]] TextTable read_text_table(RunContext& context, TableSource& source, const std::string& name,
                                        const std::vector<std::string>& key_columns);

}  // namespace indicarta
