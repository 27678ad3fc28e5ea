# Owns the precompiled header that every target without Qt reuses.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(precompiled PRIVATE numeric_options)
add_precompiled_headers(precompiled ${INDICARTA_COMMON_HEADERS})

# Links every module.
add_library(core INTERFACE)

function(add_core_library name)
  add_library(${name} STATIC)
  target_link_libraries(${name} PUBLIC numeric_options)
  target_link_libraries(core INTERFACE ${name})
  reuse_precompiled_headers(${name} precompiled)
endfunction()

# Each module depends only on modules above it.
add_subdirectory(base)
add_subdirectory(stats)
add_subdirectory(geometry)
add_subdirectory(data_checks)
add_subdirectory(neighbors)
add_subdirectory(autocorrelation)
add_subdirectory(clustering)
add_subdirectory(regions)
add_subdirectory(sapca)
add_subdirectory(gwpca)
add_subdirectory(composite_index)
add_subdirectory(regime_index)
add_subdirectory(model)
add_subdirectory(report)
add_subdirectory(comparison)
