target_sources(test_algorithms_objects
  PRIVATE
    composite_index_test.cpp
    index_parameters_test.cpp
    panel_test.cpp
    specification_test.cpp
)
