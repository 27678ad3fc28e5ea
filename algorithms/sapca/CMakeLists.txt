target_sources(algorithms
  PRIVATE
    sapca_algorithm.cpp
    sapca_parameters.cpp
    sapca_report.cpp
    validation_report.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    sapca_parameters.h
    sapca_report.h
    validation_report.h
)
