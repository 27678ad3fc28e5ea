add_core_library(core_regime_index)
target_sources(core_regime_index
  PRIVATE
    intervals.cpp
    regime_index.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    intervals.h
    regime_index.h
    subsample_fit.h
)
target_link_libraries(core_regime_index PUBLIC core_stats PRIVATE core_composite_index)
