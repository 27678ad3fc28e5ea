# These start qgis_process or the desktop, with the Python that QGIS itself uses.
find_program(QGIS_PROCESS qgis_process)
find_program(QGIS_PYTHON python3)
if(NOT QGIS_PROCESS OR NOT QGIS_PYTHON)
  return()
endif()

foreach(name test_command_line test_desktop test_killed_writer test_models test_postgis)
  add_test(NAME ${name} COMMAND ${QGIS_PYTHON} -B -m unittest --verbose ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS qgis COST 1000
                       ENVIRONMENT QGIS_PLUGINPATH=${PROJECT_BINARY_DIR}/plugins)
endforeach()
