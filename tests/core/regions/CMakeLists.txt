add_core_test(regions
  SOURCES
    exhaustive_test.cpp
    regions_test.cpp
)
