add_core_test(geometry
  SOURCES
    dissolve_test.cpp
    geos_context_test.cpp
    sites_test.cpp
  LIBRARIES test_shapes
)
