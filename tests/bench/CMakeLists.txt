# add_benchmark_library(SUITE LIBRARIES…) builds SUITE.cpp as a module that suite_SUITE.py loads, so that core and its
# peers receive the same arrays.
function(add_benchmark_library suite)
  add_library(bench_${suite} MODULE EXCLUDE_FROM_ALL ${suite}.cpp)
  target_link_libraries(bench_${suite} PRIVATE ${ARGN})
  reuse_precompiled_headers(bench_${suite} precompiled)
endfunction()

add_benchmark_library(cluster core_clustering)
add_benchmark_library(index core_model)
add_benchmark_library(local core_gwpca)
add_benchmark_library(regimes core_sapca Boost::headers)
add_benchmark_library(regions core_regions)
add_benchmark_library(report core_report)
add_benchmark_library(spatial core_autocorrelation)
add_benchmark_library(stationarity core_sapca)

# min_cut.cpp records the cuts of a search by intercepting MinCutSolver::solve(), whose mangled name this is.
set(solve_symbol _ZN9indicarta5sapca12MinCutSolver5solveEv)
target_sources(bench_regimes PRIVATE min_cut.cpp)
set_source_files_properties(min_cut.cpp PROPERTIES COMPILE_DEFINITIONS SOLVE_SYMBOL="${solve_symbol}")
target_link_options(bench_regimes PRIVATE LINKER:--wrap=${solve_symbol})
