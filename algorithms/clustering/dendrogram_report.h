#pragma once

#include "algorithms/framework/run_context.h"
#include "core/clustering/hierarchical/merge_tree.h"

/// The table output and the report section that show the tree of hierarchical clustering.
namespace indicarta {

/// Returns OUTPUT_TREE, which has a row for each merge. `left`, `right`, `height` and `size` are SciPy's linkage matrix
/// for the usable rows in the order of the layer. `node` is the node that the merge creates. `left_fid` and
/// `right_fid` are the row ids of the children that are leaves.
[[nodiscard]] Table make_tree_table(RunContext& context, const ScaledDataset& dataset, const MergeTree& tree);

/// Returns a dendrogram of the last merges, truncated to a legible number of leaves. `partition` is a cut of `tree`.
[[nodiscard]] report::Section make_dendrogram_section(const RunContext& context, const MergeTree& tree,
                                                      const Partition& partition);

}  // namespace indicarta
