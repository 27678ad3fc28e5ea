# The tests of algorithms/ and plugin/ are one program, since QGIS takes longer to start than most of them take to run.
add_test_objects(test_algorithms_objects ../support/algorithm_runner.cpp)
add_executable(test_algorithms ../support/qgis_runner.cpp)
target_link_libraries(test_algorithms PRIVATE test_algorithms_objects test_support adapter)
reuse_precompiled_headers(test_algorithms adapter)

add_subdirectory(framework)
add_subdirectory(pca)
add_subdirectory(sapca)
add_subdirectory(gwpca)
add_subdirectory(comparison)
add_subdirectory(composite_index)
add_subdirectory(apply_model)
add_subdirectory(clustering)
add_subdirectory(regions)
add_subdirectory(spatial)

foreach(shard RANGE 3)
  add_test(NAME algorithms_${shard} COMMAND test_algorithms --gtest_brief=1)
  set_tests_properties(algorithms_${shard} PROPERTIES TIMEOUT 1200 LABELS algorithms COST 1000
                       ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()
