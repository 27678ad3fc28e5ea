#pragma once

#include <string>
#include <vector>

#include "core/report/document.h"

namespace indicarta::testing {

/// Returns a table and at least one chart of every type, with random values for each of `labels` in each of
/// `group_count` groups.
[[nodiscard]] std::vector<report::Block> make_gallery(const std::vector<std::string>& labels, int group_count);

/// Returns `prefix` followed by each number from 1 to `count`.
[[nodiscard]] std::vector<std::string> make_numbered_names(const std::string& prefix, int count);

/// Returns a grid of unit squares, in row-major order from the lower left.
[[nodiscard]] Shapes make_square_grid(int column_count, int row_count, int segments_per_side = 1);

}  // namespace indicarta::testing
