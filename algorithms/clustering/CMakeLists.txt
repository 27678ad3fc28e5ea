target_sources(algorithms
  PRIVATE
    cluster_outputs.cpp
    cluster_report.cpp
    dendrogram_report.cpp
    error_advice.cpp
    hierarchical_algorithm.cpp
    kmeans_algorithm.cpp
    kmeans_report.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    cluster_outputs.h
    cluster_report.h
    dendrogram_report.h
    error_advice.h
    kmeans_report.h
)
