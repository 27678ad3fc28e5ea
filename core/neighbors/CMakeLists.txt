add_core_library(core_neighbors)
target_sources(core_neighbors
  PRIVATE
    component_links.cpp
    contiguity.cpp
    contiguity/collinear_segments.cpp
    contiguity/gap_tolerance.cpp
    contiguity/intersecting_parts.cpp
    contiguity/link_collector.cpp
    contiguity/shared_vertices.cpp
    gal_writer.cpp
    graph.cpp
    knn.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    component_links.h
    contiguity.h
    contiguity/envelope_index.h
    contiguity/link_collector.h
    contiguity/passes.h
    contiguity/side_by_side.h
    contiguity/tolerance_rule.h
    gal_writer.h
    graph.h
    knn.h
    neighbor_error_code.h
    neighbor_options.h
)
target_link_libraries(core_neighbors
  PUBLIC core_geometry core_stats
  PRIVATE Boost::headers GEOS::geos_c nanoflann::nanoflann
)
