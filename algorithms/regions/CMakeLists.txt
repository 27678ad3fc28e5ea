target_sources(algorithms
  PRIVATE
    region_outputs.cpp
    region_report.cpp
    regions_algorithm.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    region_outputs.h
    region_report.h
    region_run.h
)
