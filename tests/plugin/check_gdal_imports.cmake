# Fails if the ELF library LIBRARY imports a C++ symbol of GDAL, whose ABI is not stable. NM is the path of `nm`.
cmake_minimum_required(VERSION 4.4)

execute_process(COMMAND ${NM} --dynamic --undefined-only ${LIBRARY} OUTPUT_VARIABLE imports COMMAND_ERROR_IS_FATAL ANY)
if(NOT imports MATCHES " GDALOpenEx")
  message(FATAL_ERROR "The imports of ${LIBRARY} do not include GDAL's C API:\n${imports}")
endif()

# A mangled name starts with _Z, qualifiers, and the length and text of its outermost class, namespace or function.
string(REGEX MATCHALL "_Z[A-Z]*[0-9]+(GDAL|OGR|OSR|CPL|VSI|CSL|gdal|cpl)[A-Za-z0-9_]*" cpp_imports "${imports}")
if(cpp_imports)
  list(JOIN cpp_imports "\n" cpp_imports)
  message(FATAL_ERROR "${LIBRARY} must use only GDAL's C API, but it imports:\n${cpp_imports}")
endif()
