add_core_test(base
  SOURCES
    base_test.cpp
    execution_test.cpp
    rounding_test.cpp
)
