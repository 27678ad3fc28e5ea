target_sources(algorithms
  PRIVATE
    compare_advice.cpp
    compare_algorithm.cpp
    compare_report.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    compare_advice.h
    compare_report.h
)
