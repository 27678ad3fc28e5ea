target_sources(test_algorithms_objects
  PRIVATE
    apply_model_test.cpp
    model_file_test.cpp
    unit_change_test.cpp
    unit_matching_test.cpp
)
