#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/algorithm_result.h"
#include "algorithms/framework/dataset.h"
#include "core/gwpca/gwpca_types.h"

/// The text, legends and report sections that gwpca and gwpcagrid share.
namespace indicarta {

/// Returns text such as "34 neighbors" or "4000 feet".
[[nodiscard]] std::string format_bandwidth(double bandwidth, WindowOptions window, const ScaledDataset& dataset);

/// Returns a legend of the variables that are the winning variable of the 0-based `component` in some window. The value
/// of a class is the variable's index, and a variable has the same color in every legend.
[[nodiscard]] Legend make_winner_legend(const ScaledDataset& dataset, const LocalFits& fits, Index component);

/// Returns paragraphs on the range of the explained share and on the most frequent winning variables.
[[nodiscard]] std::vector<std::string> summarize_local_fits(const ScaledDataset& dataset, const GwpcaSetup& setup,
                                                            const LocalFits& fits, WindowOptions window);

/// Returns map panels of the explained share and of the effective number of units.
[[nodiscard]] std::vector<report::MapPanel> make_share_panels(const LocalFits& fits);
/// Returns the caption of a map of make_share_panels().
[[nodiscard]] std::string get_share_map_caption();
/// Returns map panels of the winning variables of up to two components.
[[nodiscard]] std::vector<report::MapPanel> make_winner_panels(const ScaledDataset& dataset, const LocalFits& fits);

/// Returns the distributions of the local eigenvalues, shares and first loadings, with the global loadings.
[[nodiscard]] report::Section make_local_distribution_section(const ScaledDataset& dataset, const GwpcaSetup& setup,
                                                              const LocalFits& fits);

/// Returns the cross-validation curve for each number of components. `setup.curve` must not be empty.
[[nodiscard]] report::Section make_bandwidth_section(const ScaledDataset& dataset, const GwpcaSetup& setup,
                                                     WindowOptions window);

}  // namespace indicarta
