# Tests that include no QGIS header.
target_sources(test_algorithms_objects
  PRIVATE
    attribute_reader_test.cpp
    destination_test.cpp
    layer_reader_test.cpp
    overwrite_test.cpp
    parameter_reader_test.cpp
    value_conversion_test.cpp
    vector_writer_test.cpp
)

# Tests that call the QGIS API.
target_sources(test_algorithms
  PRIVATE
    layer_metadata_test.cpp
    processing_run_test.cpp
    output_api_test.cpp
    qgis_api_test.cpp
    table_source_test.cpp
)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_test(NAME gdal_imports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:plugin>
           -P ${CMAKE_CURRENT_SOURCE_DIR}/check_gdal_imports.cmake)
endif()
