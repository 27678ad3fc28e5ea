add_core_library(core_composite_index)
target_sources(core_composite_index
  PRIVATE
    aggregation.cpp
    composite_index.cpp
    diagnostics.cpp
    imputation.cpp
    index_options.cpp
    preprocessing.cpp
    ranking.cpp
    uncertainty.cpp
    weights.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    aggregation.h
    composite_index.h
    diagnostics.h
    error_code.h
    imputation.h
    index_model.h
    index_options.h
    preprocessing.h
    ranking.h
    uncertainty.h
    weights.h
)
target_link_libraries(core_composite_index PUBLIC core_neighbors)
