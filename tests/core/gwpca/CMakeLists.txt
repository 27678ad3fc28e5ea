add_core_test(gwpca
  SOURCES
    bandwidth_test.cpp
    degenerate_input_test.cpp
    fit_test.cpp
    grid_test.cpp
    oracle.cpp
    reference_test.cpp
    robust_test.cpp
    stationarity_test.cpp
    windows_test.cpp
  LIBRARIES core_neighbors
)
