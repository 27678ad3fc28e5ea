add_core_test(data_checks
  SOURCES
    overlapping_units_test.cpp
    value_checks_test.cpp
)
