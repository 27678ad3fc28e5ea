# add_core_test(MODULE SOURCES … [LIBRARIES …]) builds the program test_MODULE, and registers each of its tests.
function(add_core_test module)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_test_objects(test_${module}_objects ${arg_SOURCES})
  add_executable(test_${module})
  target_link_libraries(test_${module} PRIVATE test_${module}_objects core_${module} ${arg_LIBRARIES} GTest::gmock_main)
  gtest_discover_tests(test_${module} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 900 LABELS core)
endfunction()

# Builds polygons and queries GEOS for the tests of several modules.
add_test_objects(test_shapes neighbors/test_shapes.cpp neighbors/geos_oracle.cpp)
target_link_libraries(test_shapes PUBLIC core_neighbors GEOS::geos_c)

add_subdirectory(base)
add_subdirectory(stats)
add_subdirectory(geometry)
add_subdirectory(data_checks)
add_subdirectory(neighbors)
add_subdirectory(autocorrelation)
add_subdirectory(sapca)
add_subdirectory(gwpca)
add_subdirectory(clustering)
add_subdirectory(regions)
add_subdirectory(composite_index)
add_subdirectory(regime_index)
add_subdirectory(model)
add_subdirectory(report)
add_subdirectory(comparison)
