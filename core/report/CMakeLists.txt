add_core_library(core_report)
target_sources(core_report
  PRIVATE
    charts/column_charts.cpp
    charts/dendrogram.cpp
    charts/heat_map.cpp
    charts/line_chart.cpp
    charts/plot_frame.cpp
    charts/row_charts.cpp
    charts/row_frame.cpp
    charts/scale.cpp
    charts/scatter_plot.cpp
    document.cpp
    layout.cpp
    legend.cpp
    map/basemap.cpp
    map/map_layout.cpp
    map/outlines.cpp
    map/png.cpp
    map/projection.cpp
    map/rasterizer.cpp
    picture.cpp
    table_layout.cpp
    typography.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    charts/charts.h
    charts/plot_frame.h
    charts/row_frame.h
    charts/scale.h
    document.h
    layout.h
    legend.h
    map/drawing.h
    map/map.h
    map/outlines.h
    map/png.h
    map/projection.h
    map/rasterizer.h
    picture.h
    templates.h
    typography.h
)
target_link_libraries(core_report PUBLIC core_geometry PRIVATE pantor::inja Boost::headers Boost::disable_autolinking
                      GEOS::geos_c PNG::PNG)

# Embeds the templates as raw string literals, which get_template_sources() returns.
set(templates "")
foreach(name figure.html legend.html list.html page.html paragraph.html picture.html style.css table.html)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS templates/${name})
  file(READ templates/${name} source)
  string(APPEND templates "{\"${name}\", R\"template(${source})template\"},\n")
endforeach()
configure_file(templates.cpp.in templates.cpp @ONLY)
target_sources(core_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/templates.cpp)
