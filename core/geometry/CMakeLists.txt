add_core_library(core_geometry)
target_sources(core_geometry
  PRIVATE
    antimeridian.cpp
    dissolve.cpp
    geos_context.cpp
    shapes.cpp
    sites.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    antimeridian.h
    cell_grid.h
    dissolve.h
    geos_context.h
    shape_selection.h
    shapes.h
    sites.h
)
target_link_libraries(core_geometry PUBLIC core_base PRIVATE GEOS::geos_c)
