target_sources(algorithms
  PRIVATE
    composite_index_algorithm.cpp
    index_outputs.cpp
    index_parameters.cpp
    index_report.cpp
    index_warnings.cpp
    method_report.cpp
    robustness_report.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    index_outputs.h
    index_parameters.h
    index_report.h
    index_warnings.h
    method_report.h
    robustness_report.h
)
