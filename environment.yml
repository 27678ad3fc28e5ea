# QGIS as a user has it, with no compiler. `./run` installs it, and tests/environments/toolchain.yml beside it.
# A build of the plugin needs this exact QGIS, and the sonames of this GDAL, GEOS and libpng.
channels: [conda-forge, nodefaults]
dependencies:
  - qgis=3.44.7
  - python=3.12
  - libgdal-core=3.12.2
  - geos=3.14.1
  - libpng=1.6.59
