add_core_library(core_comparison)
target_sources(core_comparison
  PRIVATE
    comparison.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    comparison.h
)
target_link_libraries(core_comparison PUBLIC core_clustering core_gwpca core_sapca)
