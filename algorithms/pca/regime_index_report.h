#pragma once

#include <string>
#include <vector>

#include "algorithms/common/map_builder.h"
#include "algorithms/pca/pca_outputs.h"

/// The summary and the report section of the regime index. `group_names` has one name for each group.
namespace indicarta {

/// Returns a paragraph that names the groups whose weights are so small that they have little of the global construct,
/// or no paragraph if there are none.
[[nodiscard]] std::vector<std::string> summarize_low_weights(const RegimeIndex& index,
                                                             const std::vector<std::string>& group_names);

/// The section defines the index, and has the result of summarize_low_weights(), a map of the classes and of their
/// change from those of global1, and the weights and the index of each group.
[[nodiscard]] report::Section make_regime_index_section(const MapBuilder& map_builder, const ScaledDataset& dataset,
                                                        const GlobalPca& global_pca, const GroupedPca& grouped_pca,
                                                        const std::vector<std::string>& group_names);

}  // namespace indicarta
