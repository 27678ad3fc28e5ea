#pragma once

#include <string>
#include <vector>

#include "algorithms/common/map_builder.h"
#include "algorithms/pca/pca_outputs.h"

/// The summaries and report sections that `pca`, `grouppca` and `sapca` share.
/// `group_names` always has one name for each group of `grouped_pca`.
namespace indicarta {

/// Returns paragraphs on the explained variance, and caveats about using the first component as an index.
[[nodiscard]] std::vector<std::string> summarize_global_pca(const ScaledDataset& dataset, const GlobalPca& global_pca);
/// Returns a paragraph that names the group whose first component has the lowest congruence with the global one, and
/// says which score is comparable between groups.
[[nodiscard]] std::string summarize_congruence(const GlobalPca& global_pca, const GroupedPca& grouped_pca,
                                               const std::vector<std::string>& group_names);

/// The section has a map of the first score.
[[nodiscard]] report::Section make_score_map_section(const MapBuilder& map_builder, const GlobalPca& global_pca);
/// The section has a map of `group_panel`, and then maps of the regime index and the first global score.
[[nodiscard]] report::Section make_group_map_section(const MapBuilder& map_builder, const GlobalPca& global_pca,
                                                     const GroupedPca& grouped_pca, report::MapPanel group_panel,
                                                     const std::string& group_caption);

/// The section has the scree plot and the table of variances.
[[nodiscard]] report::Section make_variance_section(const GlobalPca& global_pca);
[[nodiscard]] report::Section make_global_loadings_section(const ScaledDataset& dataset, const GlobalPca& global_pca);
/// The section has a table of congruences, and heat maps of the groups' loadings beside the global ones.
[[nodiscard]] report::Section make_group_loadings_section(const ScaledDataset& dataset, const GlobalPca& global_pca,
                                                          const GroupedPca& grouped_pca,
                                                          const std::vector<std::string>& group_names);

/// The section explains loadings, scores and residuals: within groups if `is_grouped`. `leading_items` come first.
[[nodiscard]] report::Section make_interpretation_section(bool is_grouped, std::vector<std::string> leading_items = {});

[[nodiscard]] std::string get_pca_citation();
[[nodiscard]] std::string get_sapca_citation();

}  // namespace indicarta
