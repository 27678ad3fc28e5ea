# Finds QGIS's core library, which installs no CMake package of its own.
#
# Defines the imported target QGIS::core, QGIS_VERSION, and QGIS_QT: the major version of the Qt that QGIS links.
# QGIS_GUI_LIBRARY is the path of the GUI library, if that QGIS has one.
include(FindPackageHandleStandardArgs)

find_path(QGIS_INCLUDE_DIR qgsconfig.h PATH_SUFFIXES qgis)
find_library(QGIS_CORE_LIBRARY qgis_core)
cmake_path(GET QGIS_CORE_LIBRARY PARENT_PATH qgis_library_directory)
find_library(QGIS_GUI_LIBRARY qgis_gui PATHS ${qgis_library_directory} NO_DEFAULT_PATH)
if(QGIS_INCLUDE_DIR)
  file(STRINGS ${QGIS_INCLUDE_DIR}/qgsconfig.h version_definition REGEX "^#define _QGIS_VERSION ")
  string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" QGIS_VERSION "${version_definition}")
endif()
find_package_handle_standard_args(QGIS REQUIRED_VARS QGIS_CORE_LIBRARY QGIS_INCLUDE_DIR VERSION_VAR QGIS_VERSION)
if(NOT QGIS_FOUND OR TARGET QGIS::core)
  return()
endif()

file(STRINGS ${QGIS_CORE_LIBRARY} qt6_dependency REGEX "Qt6Core" LIMIT_COUNT 1)
set(detected_qt 5)
if(qt6_dependency OR QGIS_VERSION VERSION_GREATER_EQUAL 4)
  set(detected_qt 6)
endif()
set(QGIS_QT ${detected_qt} CACHE STRING "The major version of the Qt that QGIS uses")
set(qt_modules Core Gui Widgets Xml Network)
find_package(Qt${QGIS_QT} REQUIRED COMPONENTS ${qt_modules})
list(TRANSFORM qt_modules PREPEND Qt${QGIS_QT}::)

add_library(QGIS::core UNKNOWN IMPORTED)
set_target_properties(QGIS::core PROPERTIES IMPORTED_LOCATION ${QGIS_CORE_LIBRARY})
target_include_directories(QGIS::core INTERFACE ${QGIS_INCLUDE_DIR})
target_link_libraries(QGIS::core INTERFACE ${qt_modules})
