#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/algorithm_result.h"
#include "algorithms/framework/dataset.h"
#include "core/stats/group_means.h"

/// The report blocks that describe regimes, clusters and other groups.
/// `group_names` always has one name for each group of `partition`, such as "Regime 2".
namespace indicarta {

/// Tables and charts with a column for each group show at most this many groups.
inline constexpr Index kMaxDisplayedGroups = 24;

/// Returns the labels of the kMaxDisplayedGroups largest groups, or of all if there are fewer, in ascending order.
[[nodiscard]] std::vector<int> select_displayed_groups(const Partition& partition);
/// Returns a sentence with a leading space, to append to a caption, if select_displayed_groups() omits any group.
/// Otherwise returns an empty string.
[[nodiscard]] std::string describe_omitted_groups(const Partition& partition);

/// Returns a table of the groups' sizes and of their means in original units, and a chart of those means as z-scores.
[[nodiscard]] std::vector<report::Block> make_group_profile(const Dataset& dataset, const Partition& partition,
                                                            const std::vector<std::string>& group_names);

/// Returns a heat map of loadings or weights, with a column for `global_weights` and one for each displayed group.
/// `group_weights` has a row for each group.
[[nodiscard]] report::HeatMap make_group_heat_map(const std::string& caption, const ScaledDataset& dataset,
                                                  const Partition& partition,
                                                  const std::vector<std::string>& group_names,
                                                  const Vector& global_weights, const RowMatrix& group_weights);

/// The panel has the colors of make_category_legend(), and its legend gives the groups' sizes. Units in no group are
/// drawn in kNoResultColor.
[[nodiscard]] report::MapPanel make_group_panel(std::string title, const Partition& partition,
                                                const std::vector<std::string>& group_names);

}  // namespace indicarta
