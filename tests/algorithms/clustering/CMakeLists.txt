target_sources(test_algorithms_objects
  PRIVATE
    hierarchical_test.cpp
    kmeans_methods_test.cpp
    kmeans_test.cpp
)
