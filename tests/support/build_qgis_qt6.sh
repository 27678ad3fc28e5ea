#!/usr/bin/env bash
# Usage: build_qgis_qt6.sh OUTPUT_DIRECTORY JOB_COUNT
#
# Builds qgis_core on Debian 12's Qt 6, since no package of it exists. The sources are those of Debian's next release.
# CC and CXX must name Clang, and CMAKE_PREFIX_PATH the other dependencies. A completed build is not repeated.
set -euo pipefail

output_directory=$1
job_count=$2
[[ -f $output_directory/.complete ]] && exit
# conda-forge's Qt 6 lacks Qt Positioning and QtKeychain.
"$(dirname "${BASH_SOURCE[0]}")/apt_install.sh" flex bison g++ libssl-dev qt6-base-dev qt6-base-private-dev \
  qt6-5compat-dev qt6-svg-dev qt6-positioning-dev qt6-tools-dev qt6-tools-dev-tools qt6-l10n-tools qtkeychain-qt6-dev \
  libqt6sql6-sqlite
mkdir -p "$output_directory/lists/partial"
cd "$output_directory"

if [[ ! -f .unpacked ]]; then
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror forky main" >sources.list
  apt_options=(-o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists"
    -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
  apt-get "${apt_options[@]}" update
  # Only the upstream archives are needed. If one of those is missing, tar says so.
  apt-get "${apt_options[@]}" source --download-only qgis qca2 || true
  mkdir -p qgis qca
  tar -xf qgis_*.orig.tar.xz -C qgis --strip-components=1
  tar -xf qca2_*.orig.tar.xz -C qca --strip-components=1
  # These files define names that collide with those of other files in a unity build.
  printf 'set_source_files_properties(%s PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)\n' mesh/qgsmeshspatialindex.cpp \
    symbology/qgsgraduatedsymbolrenderer.cpp >>qgis/src/core/CMakeLists.txt
  # Qt 6.4 lacks this function, which only a debug message uses.
  sed -i 's/query->boundValueNames()/QStringList()/' qgis/src/core/auth/qgsauthconfigurationstoragedb.cpp
  touch .unpacked
fi

# Debian's Qt needs the system's C library, which is newer than the compiler's own. Clang then uses g++'s library too.
compile_flags="--sysroot=/ -O0 -w"
common_options=(-G Ninja -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=$compile_flags" "-DCMAKE_C_FLAGS=$compile_flags"
  "-DCMAKE_PREFIX_PATH=$PWD/prefix" "-DCMAKE_INSTALL_PREFIX=$PWD/prefix" -DBUILD_WITH_QT6=ON)
cmake -S qca -B qca-build "${common_options[@]}" -DBUILD_TESTS=OFF -DBUILD_TOOLS=OFF -DBUILD_PLUGINS=none
ninja -C qca-build -j "$job_count" install

disabled_features=()
for feature in PYTHON BINDINGS GUI DESKTOP 3D QGIS_PROCESS ANALYSIS AUTH OAUTH2_PLUGIN CRASH_HANDLER GRASS7 GRASS8 \
  POSTGRESQL SPATIALITE PDAL DRACO QTWEBKIT QTSERIALPORT QTPRINTER GSL; do
  disabled_features+=("-DWITH_$feature=OFF")
done
cmake -S qgis -B qgis-build "${common_options[@]}" "${disabled_features[@]}" -DENABLE_UNITY_BUILDS=ON \
  -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 -DWITH_INTERNAL_SPATIALINDEX=ON \
  -DUSE_PRECOMPILED_HEADERS=ON -DUSE_CCACHE=OFF -DPEDANTIC=OFF -DWITH_COPC=ON -DWITH_EPT=ON \
  -DCMAKE_AUTOGEN_PARALLEL=1 -DENABLE_TESTS=OFF -DENABLE_LOCAL_BUILD_SHORTCUTS=ON -DUSE_OPENCL=OFF
ninja -C qgis-build -j "$job_count" qgis_core

# That build has no install step of its own, so the headers are gathered as an installed QGIS has them.
mkdir -p prefix/include/qgis
ln -sf -t prefix/lib "$PWD"/qgis-build/output/lib/libqgis_core.so*
find qgis/src/core qgis-build/src/core qgis-build/qgs*.h -name '*.h' -exec cp -t prefix/include/qgis {} \;
cp -r qgis/external/nlohmann prefix/include/qgis
touch .complete
