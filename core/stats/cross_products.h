#pragma once

#include <functional>

#include "core/base/execution.h"
#include "core/base/matrix.h"

namespace indicarta {

/// Sets `block` to the rows of a matrix X that start at `first_row`. It is called from several threads at once.
using RowBlockLoader = std::function<void(Index first_row, Eigen::Ref<RowMatrix> block)>;

/// Returns Xᵀ X for the `row_count` × `column_count` matrix X whose rows `load_rows` provides. X is never stored whole.
/// The result does not depend on the thread count.
[[nodiscard]] Matrix compute_cross_products(Index row_count, Index column_count, const RowBlockLoader& load_rows,
                                            const Execution& execution = {});

}  // namespace indicarta
