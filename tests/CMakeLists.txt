find_package(GTest 1.17 REQUIRED CONFIG)
include(GoogleTest)

# conda-forge's QGIS prefix contains the headers of an older GoogleTest, which its minizip package installs. Those of
# the GoogleTest that is linked must precede them, even if they are in a directory that the compiler searches by itself.
get_target_property(gtest_include_directory GTest::gtest INTERFACE_INCLUDE_DIRECTORIES)
if(NOT gtest_include_directory STREQUAL "/usr/include")
  list(REMOVE_ITEM CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES ${gtest_include_directory})
  include_directories(BEFORE SYSTEM ${gtest_include_directory})
endif()

set(INDICARTA_SAMPLES ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "A directory with data/ and reference/ for the layers that are not bundled. Their tests are skipped without it")

# Test code is optimized less, so that it compiles quickly. The code under test keeps its own flags.
set(test_optimization $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>)

# add_test_objects(NAME SOURCES…) compiles test code that includes no Qt header, with the shared precompiled header.
function(add_test_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC test_support)
  target_compile_options(${name} PRIVATE ${test_optimization})
  reuse_precompiled_headers(${name} test_support)
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(bench)
add_subdirectory(fuzz)
if(INDICARTA_PLUGIN)
  add_subdirectory(algorithms)
  add_subdirectory(plugin)
  enable_unity_build(test_algorithms_objects)
  enable_unity_build(test_algorithms)
  add_subdirectory(integration)
endif()
