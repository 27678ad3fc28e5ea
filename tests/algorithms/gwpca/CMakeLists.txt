target_sources(test_algorithms_objects
  PRIVATE
    gwpca_grid_test.cpp
    gwpca_test.cpp
)
