target_sources(algorithms
  PRIVATE
    group_pca_algorithm.cpp
    pca_algorithm.cpp
    pca_outputs.cpp
    pca_report.cpp
    regime_index_report.cpp
    spatial_pca_algorithm.cpp
    spatial_pca_report.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    pca_outputs.h
    pca_report.h
    regime_index_report.h
    spatial_pca_report.h
)
