#include "algorithms/registry.h"

namespace indicarta {

std::vector<AlgorithmFactory> get_algorithm_factories() {
  return {
      make_apply_model_algorithm, make_compare_algorithm,     make_composite_index_algorithm, make_group_pca_algorithm,
      make_gwpca_algorithm,       make_gwpca_grid_algorithm,  make_hierarchical_algorithm,    make_hot_spots_algorithm,
      make_kmeans_algorithm,      make_local_moran_algorithm, make_neighbors_algorithm,       make_pca_algorithm,
      make_regions_algorithm,     make_sapca_algorithm,       make_spatial_pca_algorithm,
  };
}

}  // namespace indicarta
