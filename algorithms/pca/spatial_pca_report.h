#pragma once

#include <string>
#include <vector>

#include "algorithms/common/loadings.h"
#include "core/autocorrelation/spatial_pca.h"

namespace indicarta {

/// A spatial PCA, and the number of components that are retained from each end of its spectrum.
struct RetainedSpatialComponents {
  SpatialPcaResult fit;
  /// The number of components with the highest eigenvalues, whose fields are score1, score2, …
  Index leading_count = 0;
  /// The number of components with the lowest eigenvalues, whose fields are negative1, negative2, …
  Index trailing_count = 0;

  /// Returns the indices of the leading components in ascending order, then those of the trailing ones in descending
  /// order.
  [[nodiscard]] std::vector<int> list_indices() const;
  /// Returns one column for each of list_indices().
  [[nodiscard]] Matrix select_loadings() const;
};

[[nodiscard]] std::vector<std::string> summarize_spatial_pca(const ScaledDataset& dataset,
                                                             const RetainedSpatialComponents& components);

/// Returns the table of make_loadings_table(), with the additional fields variance and moran_i.
[[nodiscard]] Table make_spatial_loadings_table(const ScaledDataset& dataset,
                                                const RetainedSpatialComponents& components);

/// `scores` has one column for each of `components.list_indices()`, and `lags` has one for each leading component.
[[nodiscard]] std::vector<report::Section> make_spatial_pca_report(const RunContext& context,
                                                                   const ScaledDataset& dataset,
                                                                   const RetainedSpatialComponents& components,
                                                                   const RowMatrix& scores, const RowMatrix& lags);

}  // namespace indicarta
