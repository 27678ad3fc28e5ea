add_core_library(core_gwpca)
target_sources(core_gwpca
  PRIVATE
    axes.cpp
    bandwidth.cpp
    estimator.cpp
    exhaustive_curve.cpp
    fits.cpp
    gwpca.cpp
    gwpca_context.cpp
    gwpca_grid.cpp
    moments.cpp
    outliers.cpp
    stationarity.cpp
    windows/far_field.cpp
    windows/kd_tree.cpp
    windows/kernel.cpp
    windows/kernel_window.cpp
    windows/radius_finder.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    axes.h
    bandwidth.h
    estimator.h
    fits.h
    gwpca.h
    gwpca_context.h
    moments.h
    outliers.h
    stationarity.h
    windows/chebyshev.h
    windows/far_field.h
    windows/kd_tree.h
    windows/kernel.h
    windows/kernel_window.h
    windows/radius_finder.h
)
target_link_libraries(core_gwpca PUBLIC core_geometry core_stats)
target_compile_options(core_gwpca PRIVATE ${INDICARTA_SIMD_FLAGS})
