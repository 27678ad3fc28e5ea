target_sources(test_algorithms_objects
  PRIVATE
    group_pca_test.cpp
    pca_test.cpp
    spatial_pca_test.cpp
)
