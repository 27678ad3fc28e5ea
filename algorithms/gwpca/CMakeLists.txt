target_sources(algorithms
  PRIVATE
    gwpca_algorithm.cpp
    gwpca_grid_algorithm.cpp
    gwpca_parameters.cpp
    gwpca_report.cpp
    stationarity_report.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    gwpca_parameters.h
    gwpca_report.h
    stationarity_report.h
)
