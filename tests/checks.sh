# The checks that `run` offers in addition to the tests. `run` sources this file, which uses its functions and variables.
# shellcheck shell=bash disable=SC2154

# run_sanitize [address|thread] [MODULE...] runs core's tests, or those of the modules, under ASan and UBSan or under TSan.
run_sanitize() {
  # These tests repeat a search many times to measure its quality, or repeat a test on a larger layer. Under a sanitizer
  # each takes minutes, and they reach no other code.
  local module slow_tests='^SapcaStudy\.|MedianEnergy.*/(georgia|dublin|us_counties)|SwapSearchEscapes'
  slow_tests+='|ClusteringReference.*/us_counties'
  activate_environment
  if (($# <= 1)); then
    test_preset "sanitize-${1:-address}" --exclude-regex "$slow_tests"
    return
  fi
  configure_preset "sanitize-$1"
  shift
  build_targets "${@/#/test_}"
  for module; do
    ctest --test-dir "$build_directory/tests/core/$module" --parallel "$job_count" --output-on-failure --no-tests=error \
      --exclude-regex "$slow_tests"
  done
}

# run_fuzz contiguity|model [SECONDS]
run_fuzz() {
  local target=${1:?name a fuzzer: contiguity, model or weights}_fuzzer corpus model_file length_options=()
  activate_environment
  CXX=$(ensure_environment "$root/tests/environments/lint.yml")/bin/clang++
  configure_preset fuzz
  build_targets "$target"
  corpus=$build_directory/$target.corpus
  mkdir -p "$corpus"
  if [[ $target == model_fuzzer ]]; then
    for model_file in "$root"/tests/data/models/*.json; do
      # A mutated model fails its checksum before it is parsed, so each one is also given without the checksum.
      grep -v '"checksum"' "$model_file" >"$corpus/unchecked_${model_file##*/}"
      cp "$model_file" "$corpus"
    done
  elif [[ $target == weights_fuzzer ]]; then
    cp "$root"/tests/data/weights/* "$corpus"
  else
    # libFuzzer would lengthen its inputs so slowly that ten minutes reach only two small polygons.
    length_options=(-len_control=0 -max_len=160)
  fi
  "$build_directory/tests/fuzz/$target" -max_total_time="${2:-600}" -timeout=20 -artifact_prefix="$build_directory/" \
    "${length_options[@]}" "$corpus"
}

# Sets `syntax_flags`, `qgis_free_sources` and `qgis_sources` for the syntax checks.
prepare_syntax_checks() {
  local headers=$root/build/syntax/include
  activate_environment
  # The other headers of these prefixes would shadow those of the compiler or of the Qt under test.
  mkdir -p "$headers"
  ln -sfn -t "$headers" "$toolchain_prefix"/include/{boost,inja,nlohmann,nanoflann.hpp} \
    "$qgis_prefix"/include/{geos_c.h,geos,png.h,pngconf.h,pnglibconf.h}
  syntax_flags=(-std=c++23 -DINDICARTA_VERSION='"0"' -I "$root" -isystem "$toolchain_prefix/include/eigen3"
    -isystem "$headers")
  mapfile -t qgis_free_sources < <(find "$root/core" "$root/algorithms" -name '*.cpp')
  mapfile -t qgis_sources < <(find "$root/plugin" -name '*.cpp')
}

# make_qgis_flags QT_INCLUDE_DIRECTORY sets `qgis_flags`.
make_qgis_flags() {
  qgis_flags=(-fPIC -isystem "$qgis_prefix/include/qgis" -isystem "$1" "-isystem$1/Qt"{Core,Gui,Widgets,Xml,Network}
    -idirafter "$qgis_prefix/include")
}

# check_syntax COMPILER [FLAGS] checks the NUL-separated source files on standard input.
check_syntax() {
  xargs -0 -n 1 -P "$job_count" "$@" "${syntax_flags[@]}" -fsyntax-only
}

# Compiles every file that includes QGIS against the headers of Qt 6.
run_check_qt6() {
  local common_header=$root/build/syntax/qt6_common.h
  prepare_syntax_checks
  make_qgis_flags "$(ensure_environment "$root/tests/environments/qt6.yml")/include/qt6"
  printf '#include <%s>\n' Eigen/Core qgsprocessingalgorithm.h qgsvectorlayer.h >"$common_header"
  "$CXX" -w "${qgis_flags[@]}" "${syntax_flags[@]}" -x c++-header "$common_header"
  printf '%s\0' "${qgis_sources[@]}" | check_syntax "$CXX" -w "${qgis_flags[@]}" -include "$common_header"
  echo "The plugin compiles against Qt 6."
}

# Compiles the product with the compiler and standard library of macOS, and its QGIS-free part for Windows.
run_check_portable() {
  local compilers clang
  prepare_syntax_checks
  make_qgis_flags "$qgis_prefix/include/qt"
  compilers=$(ensure_environment "$root/tests/environments/portable.yml")/bin
  clang=("$compilers/clang++" -stdlib=libc++)
  printf '%s\0' "${qgis_free_sources[@]}" | check_syntax "${clang[@]}"
  printf '%s\0' "${qgis_sources[@]}" | check_syntax "${clang[@]}" "${qgis_flags[@]}"
  printf '%s\0' "${qgis_free_sources[@]}" | check_syntax "$compilers/x86_64-w64-mingw32-g++"
  echo "The code compiles with Clang and libc++, and for Windows with MinGW."
}

# Runs the algorithms' tests on a qgis_core that is built on Qt 6. Clang compiles both.
run_test_qt6() {
  local compilers qgis_directory
  activate_environment "$root/tests/environments/qt6_dependencies.yml"
  compilers=$(ensure_environment "$root/tests/environments/lint.yml")/bin
  qgis_directory=$qgis_prefix-qgis
  export CC=$compilers/clang CXX=$compilers/clang++
  CMAKE_PREFIX_PATH=$qgis_prefix "$root/tests/support/build_qgis_qt6.sh" "$qgis_directory" "$job_count"
  export CMAKE_PREFIX_PATH+=:$qgis_directory/prefix QGIS_PREFIX_PATH=$qgis_directory/qgis-build/output
  INDICARTA_GCC_PREFIX=$toolchain_prefix configure_preset qt6
  build_targets plugin test_algorithms
  ctest --test-dir "$build_directory/tests/algorithms" --parallel "$job_count" --output-on-failure --no-tests=error
}

run_test_oldest() {
  activate_environment "$root/tests/environments/oldest.yml"
  test_preset oldest "$@"
}

run_test_package() {
  activate_environment
  run_package
  use_test_profile
  cd "$root/tests/integration" && python -B -m unittest --verbose package_check
}
