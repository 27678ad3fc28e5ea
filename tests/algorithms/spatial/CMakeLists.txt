target_sources(test_algorithms_objects
  PRIVATE
    hot_spots_test.cpp
    local_moran_test.cpp
    neighbors_test.cpp
)
