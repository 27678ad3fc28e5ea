add_core_test(regime_index
  SOURCES
    intervals_test.cpp
    regime_index_test.cpp
)
