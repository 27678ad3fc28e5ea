add_library(test_support STATIC layer.cpp samples.cpp)
target_link_libraries(test_support PUBLIC core_geometry core_stats GTest::gmock GDAL::GDAL)
target_compile_options(test_support PRIVATE ${test_optimization})
add_precompiled_headers(test_support ${INDICARTA_COMMON_HEADERS} <gmock/gmock.h> <gtest/gtest.h>)
set_source_files_properties(samples.cpp PROPERTIES COMPILE_DEFINITIONS
    "INDICARTA_SOURCE=\"${PROJECT_SOURCE_DIR}\";INDICARTA_SAMPLES=\"${INDICARTA_SAMPLES}\"")
