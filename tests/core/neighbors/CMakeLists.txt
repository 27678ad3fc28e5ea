add_core_test(neighbors
  SOURCES
    component_links_test.cpp
    contiguity_test.cpp
    distance_band_test.cpp
    gal_writer_test.cpp
    gap_tolerance_test.cpp
    graph_test.cpp
    invalid_polygons_test.cpp
    knn_test.cpp
    sliver_test.cpp
    weights_reader_test.cpp
  LIBRARIES test_shapes core_autocorrelation
)
