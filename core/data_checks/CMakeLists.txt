add_core_library(core_data_checks)
target_sources(core_data_checks
  PRIVATE
    aggregate_rows.cpp
    coincident_units.cpp
    covering_units.cpp
    mean_row.cpp
    sentinels.cpp
    sum_matcher.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    aggregate_rows.h
    overlapping_units.h
    sentinels.h
    sum_matcher.h
)
target_link_libraries(core_data_checks PUBLIC core_geometry PRIVATE core_stats Boost::headers)
