# add_fuzzer(NAME LIBRARIES…) links NAME.cpp with libFuzzer under the preset `fuzz`. Other builds only compile it.
function(add_fuzzer name)
  # Clang rejects the precompiled header in an executable's sources, which get -fPIE instead of -fPIC.
  add_library(${name}_objects OBJECT ${name}.cpp)
  target_link_libraries(${name}_objects PUBLIC ${ARGN})
  reuse_precompiled_headers(${name}_objects precompiled)
  if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(${name})
    target_link_libraries(${name} PRIVATE ${name}_objects)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

add_fuzzer(contiguity_fuzzer core_neighbors)
add_fuzzer(model_fuzzer core_model core_regime_index)
add_fuzzer(weights_fuzzer core_neighbors)
