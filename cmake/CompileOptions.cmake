# The interface targets that carry the project's compiler options, and the functions that shorten the build.

# What every file of the project is compiled with.
add_library(common_options INTERFACE)
target_compile_features(common_options INTERFACE cxx_std_23)
target_include_directories(common_options INTERFACE ${PROJECT_SOURCE_DIR})
if(MSVC)
  target_compile_options(common_options INTERFACE /utf-8 /bigobj /permissive-)
else()
  target_compile_options(common_options INTERFACE
                         -Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers -fno-math-errno)
endif()

# What every file that includes Eigen is compiled with. They must share one CPU level: Eigen aligns its storage by
# level, so mixing levels corrupts the heap.
add_library(numeric_options INTERFACE)
target_link_libraries(numeric_options INTERFACE common_options Eigen3::Eigen)
target_compile_definitions(numeric_options INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_NO_CPUID)
if(INDICARTA_CPU)
  target_compile_options(numeric_options INTERFACE $<IF:$<BOOL:${MSVC}>,/arch:AVX2,-march=${INDICARTA_CPU}>)
endif()
# GCC reports these inside Eigen's inlined SIMD code.
target_compile_options(numeric_options INTERFACE
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized -Wno-array-bounds -Wno-psabi>)

set(INDICARTA_COMMON_HEADERS <algorithm> <array> <format> <functional> <map> <memory> <numeric> <optional> <ranges>
    <span> <string> <variant> <vector> <Eigen/Core>)

# add_precompiled_headers(TARGET HEADERS…) precompiles headers of other libraries. GCC's output differs between build
# directories, so ccache hashes the list instead. The headers are pinned by the environments.
function(add_precompiled_headers target)
  target_precompile_headers(${target} PRIVATE ${ARGN})
  file(CONFIGURE OUTPUT CMakeFiles/${target}.dir/cmake_pch.hxx.gch.sum CONTENT "${CMAKE_CXX_COMPILER} ${ARGN}")
endfunction()

function(reuse_precompiled_headers target owner)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()

# enable_unity_build(TARGET) compiles the sources of each directory as one translation unit, so that the libraries'
# templates are instantiated once. Call it after the last source is added.
function(enable_unity_build target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${INDICARTA_UNITY_BUILD} UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_RELOCATABLE ON)
  get_target_property(target_directory ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${target_directory} NORMALIZE)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
