# The QGIS adapter: all C++ code that includes QGIS, Qt or GDAL.
add_library(adapter STATIC)
target_sources(adapter
  PRIVATE
    common/data_source.cpp
    common/field_lookup.cpp
    common/sql_tables.cpp
    input/attribute_reader.cpp
    input/crs_distortion.cpp
    input/csv_validation.cpp
    input/data_rows.cpp
    input/delimited_text.cpp
    input/feature_loader.cpp
    input/geometry_reader.cpp
    input/layer_reader.cpp
    input/number_format.cpp
    input/row_identity.cpp
    input/table_file.cpp
    input/table_source.cpp
    input/text_column.cpp
    input/text_table.cpp
    input/value_codes.cpp
    output/appending_sink.cpp
    output/database_transaction.cpp
    output/destination.cpp
    output/field_names.cpp
    output/file_transaction.cpp
    output/footprint.cpp
    output/geopackage_usage.cpp
    output/layer_metadata.cpp
    output/layer_style.cpp
    output/ogr_layer.cpp
    output/ogr_writer.cpp
    output/output_commit.cpp
    output/output_writer.cpp
    output/raster_writer.cpp
    output/server_table.cpp
    output/shape_conversion.cpp
    output/sidecar_files.cpp
    output/staging_directory.cpp
    output/value_conversion.cpp
    output/vector_schema.cpp
    output/vector_writer.cpp
    processing/choice_parameter.cpp
    processing/feedback_bridge.cpp
    processing/help_pages.cpp
    processing/parameter_definitions.cpp
    processing/parameter_labels.cpp
    processing/parameter_reader.cpp
    processing/prepared_inputs.cpp
    processing/processing_algorithm.cpp
    processing/processing_run.cpp
    provider.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    common/data_source.h
    common/field_lookup.h
    common/gdal_error_handler.h
    common/gdal_handles.h
    common/qt_strings.h
    common/sql_tables.h
    common/stored_feature.h
    input/attribute_reader.h
    input/crs_distortion.h
    input/csv_validation.h
    input/data_rows.h
    input/delimited_text.h
    input/feature_loader.h
    input/geometry_reader.h
    input/layer_reader.h
    input/loaded_table.h
    input/number_format.h
    input/provider_error_listener.h
    input/row_identity.h
    input/schema_source.h
    input/table_file.h
    input/table_source.h
    input/text_column.h
    input/text_table.h
    input/value_codes.h
    output/appending_sink.h
    output/database_transaction.h
    output/destination.h
    output/field_names.h
    output/file_transaction.h
    output/footprint.h
    output/geopackage_usage.h
    output/layer_metadata.h
    output/layer_style.h
    output/ogr_layer.h
    output/ogr_writer.h
    output/output_commit.h
    output/output_writer.h
    output/raster_writer.h
    output/server_table.h
    output/shape_conversion.h
    output/sidecar_files.h
    output/staging_directory.h
    output/value_conversion.h
    output/vector_content.h
    output/vector_schema.h
    output/vector_writer.h
    processing/choice_parameter.h
    processing/feedback_bridge.h
    processing/help_pages.h
    processing/parameter_definitions.h
    processing/parameter_labels.h
    processing/parameter_reader.h
    processing/prepared_inputs.h
    processing/processing_algorithm.h
    processing/processing_run.h
    provider.h
)
target_link_libraries(adapter PUBLIC algorithms QGIS::core GDAL::GDAL)
target_compile_definitions(adapter PUBLIC INDICARTA_VERSION="${PROJECT_VERSION}")
add_precompiled_headers(adapter ${INDICARTA_COMMON_HEADERS} <qgsprocessingalgorithm.h> <qgsprocessingfeedback.h>
                        <qgsvectorlayer.h>)
enable_unity_build(adapter)

# The build directory contains the plugin in the layout that QGIS loads. library.py expects the same names for the
# directory of a build and for its libraries.
set(plugin_directory ${PROJECT_BINARY_DIR}/plugins/indicarta)
string(TOLOWER "qgis${QGIS_VERSION}-qt${QGIS_QT}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" build_name)
set(cpu_level_name baseline)
if(INDICARTA_CPU)
  set(cpu_level_name ${INDICARTA_CPU})
endif()

file(MAKE_DIRECTORY ${plugin_directory})
set(package_files __init__.py library.py icon.svg ../metadata.txt ../LICENSE)
foreach(package_file IN LISTS package_files)
  configure_file(${package_file} ${plugin_directory} COPYONLY)
endforeach()

# The Help button opens the manual.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs ${plugin_directory}/docs SYMBOLIC COPY_ON_ERROR)

add_library(cpu_level MODULE cpu_level.cpp)
target_link_libraries(cpu_level PRIVATE common_options)

add_library(plugin MODULE entry_points.cpp)
target_link_libraries(plugin PRIVATE adapter)
add_dependencies(plugin cpu_level)
# A QGIS without this library has no dialogs either.
if(QGIS_GUI_LIBRARY)
  target_sources(plugin PRIVATE widgets/choice_wrapper.h widgets/ground_distance_wrapper.h widgets/widget_factories.cpp)
  target_link_libraries(plugin PRIVATE ${QGIS_GUI_LIBRARY})
endif()
set_target_properties(plugin PROPERTIES OUTPUT_NAME indicarta-${cpu_level_name})
# The generator expression stops multi-configuration generators from appending a subdirectory.
set_target_properties(plugin cpu_level PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON
                      LIBRARY_OUTPUT_DIRECTORY $<1:${plugin_directory}/lib/${build_name}>)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # With nodelete, the library stays mapped when it is unloaded. Running algorithms and the post-processors of loaded
  # layers still point into it.
  target_link_options(plugin PRIVATE LINKER:--no-undefined LINKER:-z,nodelete LINKER:--as-needed
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

# The default installation prefix is the user's default QGIS profile.
string(REGEX MATCH "^[0-9]+" qgis_major_version ${QGIS_VERSION})
if(WIN32)
  file(TO_CMAKE_PATH "$ENV{APPDATA}" user_data_directory)
elseif(APPLE)
  set(user_data_directory "$ENV{HOME}/Library/Application Support")
elseif(DEFINED ENV{XDG_DATA_HOME})
  set(user_data_directory $ENV{XDG_DATA_HOME})
else()
  set(user_data_directory $ENV{HOME}/.local/share)
endif()
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set(CMAKE_INSTALL_PREFIX "${user_data_directory}/QGIS/QGIS${qgis_major_version}/profiles/default"
      CACHE PATH "The QGIS profile to install into" FORCE)
endif()
install(FILES ${package_files} DESTINATION python/plugins/indicarta)
install(DIRECTORY ../docs DESTINATION python/plugins/indicarta)
set(library_destination python/plugins/indicarta/lib/${build_name})
install(TARGETS plugin cpu_level DESTINATION ${library_destination})
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The plugin must use the libraries that the running QGIS has loaded. The RPATH that conda's compiler adds could load
  # those of another QGIS.
  foreach(target plugin cpu_level)
    set(installed_path "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${library_destination}/$<TARGET_FILE_NAME:${target}>")
    install(CODE "file(RPATH_REMOVE FILE \"${installed_path}\")")
  endforeach()
endif()
