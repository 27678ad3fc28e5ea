target_sources(algorithms
  PRIVATE
    apply_model_algorithm.cpp
    index_scoring.cpp
    model_comparison.cpp
    model_scoring.cpp
    unit_matching.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    index_scoring.h
    model_comparison.h
    model_scoring.h
    unit_matching.h
)
