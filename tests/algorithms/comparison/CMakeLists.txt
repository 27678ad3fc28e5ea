target_sources(test_algorithms_objects
  PRIVATE
    compare_test.cpp
)
