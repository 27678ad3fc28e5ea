# The compiler, the build tools, the header-only libraries and GoogleTest. They have their own prefix, because
# conda-forge's QGIS requires Eigen 3.4, and its QGIS 3.40 conflicts with CMake 4.4.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=16.2.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - eigen=5.0.1
  - libboost-devel=1.91.0
  - nanoflann=1.6.1
  - inja=3.5.0
  - nlohmann_json=3.12.0
  - gtest=1.18.0
