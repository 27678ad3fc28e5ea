add_core_test(autocorrelation
  SOURCES
    autocorrelation_test.cpp
    getis_ord_test.cpp
    local_significance_test.cpp
  LIBRARIES test_shapes
)
