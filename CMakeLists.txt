cmake_minimum_required(VERSION 4.4)

file(STRINGS metadata.txt version REGEX "^version=")
string(REPLACE "version=" "" version "${version}")
project(Indicarta VERSION ${version} LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Indicarta requires GCC 16 or later; found ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

option(INDICARTA_PLUGIN "Build the QGIS plugin. Without it, only core is built, and neither Qt nor QGIS is needed" ON)
option(BUILD_TESTING "Build the tests" OFF)
set(INDICARTA_CPU "" CACHE STRING "The CPU level to build for, such as x86-64-v3. Empty: the compiler's default")
set(INDICARTA_SIMD_FLAGS "" CACHE STRING "Additional compiler options for the code that computes on SIMD batches")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

# Libraries that QGIS ships. The minimum versions are those of the oldest supported QGIS.
find_package(GEOS 3.13 REQUIRED CONFIG)
find_package(PNG 1.6 REQUIRED)
find_package(Threads REQUIRED)
if(INDICARTA_PLUGIN OR BUILD_TESTING)
  find_package(GDAL REQUIRED CONFIG)
  # GDAL's package accepts a request only for its own minor version.
  if(GDAL_VERSION VERSION_LESS 3.10)
    message(FATAL_ERROR "Indicarta requires GDAL 3.10 or later; found ${GDAL_VERSION}.")
  endif()
endif()
if(INDICARTA_PLUGIN)
  find_package(QGIS 3.40 REQUIRED)
endif()

# Header-only libraries.
find_package(Eigen3 5 REQUIRED CONFIG)
find_package(Boost 1.90 REQUIRED CONFIG)
find_package(nanoflann 1.6 REQUIRED CONFIG)
find_package(nlohmann_json 3.12 REQUIRED CONFIG)
find_package(inja 3.5 REQUIRED CONFIG)

include(CompileOptions)

add_subdirectory(core)
if(INDICARTA_PLUGIN)
  add_subdirectory(algorithms)
  add_subdirectory(plugin)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
