add_core_library(core_stats)
target_sources(core_stats
  PRIVATE
    batch_eigen.cpp
    correlation.cpp
    cross_products.cpp
    distributions.cpp
    graded_eigen.cpp
    group_means.cpp
    normal_scores.cpp
    order_statistic.cpp
    pca.cpp
    rand_index.cpp
    scaling.cpp
    symmetric_eigen.cpp
    value_sorter.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    batch_eigen.h
    correlation.h
    cross_products.h
    distributions.h
    graded_eigen.h
    group_means.h
    krzanowski_lai.h
    moments.h
    normal_scores.h
    order_statistic.h
    pca.h
    quantile.h
    rand_index.h
    scaling.h
    simd_batch.h
    symmetric_eigen.h
    tolerances.h
    value_sorter.h
)
target_link_libraries(core_stats PUBLIC core_base PRIVATE Boost::headers)
set_source_files_properties(batch_eigen.cpp graded_eigen.cpp PROPERTIES COMPILE_OPTIONS "${INDICARTA_SIMD_FLAGS}")
