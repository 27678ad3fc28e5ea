#pragma once

#include <string>
#include <vector>

#include "algorithms/composite_index/specification.h"

namespace indicarta {

/// Returns the table that parse_specification() reads as `tree`. `fields` are the names of the columns of the values.
[[nodiscard]] Table make_specification_table(const IndexTree& tree, const std::vector<std::string>& fields);

}  // namespace indicarta
