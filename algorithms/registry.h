#pragma once

#include <memory>
#include <vector>

#include "algorithms/framework/algorithm.h"

namespace indicarta {

/// Returns a factory for each algorithm of the plugin. The provider and the tests of all algorithms iterate over it.
[[nodiscard]] std::vector<AlgorithmFactory> get_algorithm_factories();

// Each make_NAME() is defined in the file NAME.cpp.
[[nodiscard]] std::unique_ptr<Algorithm> make_apply_model_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_compare_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_composite_index_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_group_pca_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_gwpca_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_gwpca_grid_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_hierarchical_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_hot_spots_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_kmeans_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_local_moran_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_neighbors_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_pca_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_regions_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_sapca_algorithm();
[[nodiscard]] std::unique_ptr<Algorithm> make_spatial_pca_algorithm();

}  // namespace indicarta
