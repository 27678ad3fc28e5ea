target_sources(algorithms
  PRIVATE
    algorithm.cpp
    algorithm_result.cpp
    row_filter.cpp
    run_report.cpp
    value_validation.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    algorithm.h
    algorithm_result.h
    dataset.h
    parameters.h
    row_filter.h
    run_context.h
    run_report.h
    value_validation.h
)
