add_core_test(comparison
  SOURCES
    comparison_test.cpp
  LIBRARIES test_sapca_fixtures
)
