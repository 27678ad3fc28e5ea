target_sources(test_algorithms_objects
  PRIVATE
    regime_index_test.cpp
    sapca_test.cpp
    verdict_test.cpp
)
