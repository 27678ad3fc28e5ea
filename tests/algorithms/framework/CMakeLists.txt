target_sources(test_algorithms_objects
  PRIVATE
    all_algorithms.cpp
    invalid_geometry_test.cpp
    invalid_values_test.cpp
    invariants_test.cpp
)
