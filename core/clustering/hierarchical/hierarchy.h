#pragma once

#include "core/base/execution.h"
#include "core/clustering/hierarchical/linkage.h"
#include "core/clustering/hierarchical/merge_tree.h"
#include "core/neighbors/graph.h"

namespace indicarta {

/// The codes of the InputErrors that hierarchical clustering throws, besides those of ClusteringErrorCode.
enum class HierarchyErrorCode {
  /// The linkage exceeds its row limit or the available memory, and Ward's linkage is within its row limit.
  kLinkageTooExpensive,
  /// The linkage exceeds its row limit or the available memory, and Ward's linkage exceeds its row limit too.
  kTooManyRows,
  /// The working data that every linkage needs exceeds the available memory.
  kOutOfMemory,
  /// Linkage::kDivisive was combined with a contiguity constraint.
  kDivisiveWithContiguity,
};

/// Returns the dendrogram of the rows of `points`. The agglomerative linkages follow the Lance-Williams recurrence.
///
/// Identical rows merge first, at height 0, and are never split. Other ties are broken by the rows' values, so the
/// clusters depend neither on row order nor on the thread count. Takes up to O(n^2 m) time and O(n m) memory, except
/// that complete, average and weighted linkage take up to 2 n^2 bytes. Throws InputError before clustering if that
/// memory is not available, or if there are so many distinct rows that the run could take hours.
[[nodiscard]] MergeTree build_hierarchy(const RowMatrix& points, Linkage linkage, const Execution& execution = {});

/// Returns the dendrogram under a contiguity constraint: two clusters may merge only if an edge of `graph`, in either
/// direction, joins them. Heights are defined as in build_hierarchy(), and each connected component has its own tree.
///
/// Ties are broken by row order. Takes O(n m) memory. Throws InputError for Linkage::kDivisive, and like
/// build_hierarchy() if the input is too large.
[[nodiscard]] MergeTree build_contiguous_hierarchy(const RowMatrix& points, const Graph& graph, Linkage linkage,
                                                   const Execution& execution = {});

/// Throws InputError if build_contiguous_hierarchy() does not support `linkage`.
void validate_contiguous_linkage(Linkage linkage);

}  // namespace indicarta
