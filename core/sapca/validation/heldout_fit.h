#pragma once

#include "core/base/execution.h"
#include "core/base/partition.h"
#include "core/neighbors/graph.h"
#include "core/sapca/sapca_types.h"

/// Fits without one fold of a split from make_fold_splits(), for comparing SA-PCA with other methods of grouping.
namespace indicarta {

/// Returns the regimes that a quick search with the settings of `fit` finds without the values of one fold. The fold's
/// units stay in the graph, and only their neighbors determine their labels. `fit` must satisfy can_cross_validate().
[[nodiscard]] Partition find_heldout_regimes(const RowMatrix& z, const Graph& graph, const SapcaResult& fit,
                                             const Partition& split, int fold_index, const Execution& execution = {});

/// Gives each unit that is in no group the weighted majority label of its neighbors, in breadth-first order from the
/// labeled units. Ties go to the larger group, and units that are unreachable go to the largest.
[[nodiscard]] Partition propagate_labels(const Graph& graph, const Partition& partition);

/// Fits a PCA to each group's units outside one fold, and projects the fold's units on it. Row r is for the fold's r-th
/// unit, and column j holds its squared residual after the mean and j components, for j in [0, `component_count`].
/// Each group must have a unit outside the fold.
[[nodiscard]] RowMatrix compute_heldout_residuals(const RowMatrix& z, const Partition& partition,
                                                  const Partition& split, int fold_index, int component_count);

}  // namespace indicarta
