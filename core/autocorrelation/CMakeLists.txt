add_core_library(core_autocorrelation)
target_sources(core_autocorrelation
  PRIVATE
    duplicate_units.cpp
    getis_ord.cpp
    local_moran.cpp
    local_significance.cpp
    moran.cpp
    neighborhood_sums.cpp
    permutation_counter.cpp
    replication_detector.cpp
    spatial_pca.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    duplicate_units.h
    getis_ord.h
    local_moran.h
    local_significance.h
    mode.h
    moran.h
    neighborhood_sums.h
    permutation_batch.h
    permutation_counter.h
    replication_detector.h
    spatial_pca.h
)
target_link_libraries(core_autocorrelation PUBLIC core_neighbors PRIVATE Boost::headers)
