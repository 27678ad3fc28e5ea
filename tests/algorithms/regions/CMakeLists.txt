target_sources(test_algorithms_objects
  PRIVATE
    regions_test.cpp
)
