add_core_test(composite_index
  SOURCES
    composite_index_test.cpp
    diagnostics_test.cpp
    preprocessing_test.cpp
    ranking_test.cpp
    uncertainty_test.cpp
)
