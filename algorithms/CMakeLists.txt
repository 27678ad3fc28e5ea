# The algorithms and their framework. None of these files includes Qt or QGIS.
add_library(algorithms STATIC)
target_sources(algorithms
  PRIVATE
    registry.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    registry.h
)
target_link_libraries(algorithms PUBLIC core)
reuse_precompiled_headers(algorithms precompiled)

add_subdirectory(framework)
add_subdirectory(common)
add_subdirectory(pca)
add_subdirectory(sapca)
add_subdirectory(gwpca)
add_subdirectory(comparison)
add_subdirectory(composite_index)
add_subdirectory(apply_model)
add_subdirectory(clustering)
add_subdirectory(regions)
add_subdirectory(spatial)
enable_unity_build(algorithms)
