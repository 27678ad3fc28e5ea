target_sources(algorithms
  PRIVATE
    hot_spots_algorithm.cpp
    hot_spots_report.cpp
    local_moran_algorithm.cpp
    local_test_parameters.cpp
    local_test_report.cpp
    neighbors_algorithm.cpp
    neighbors_report.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    hot_spots_report.h
    local_test_parameters.h
    local_test_report.h
    neighbors_report.h
)
