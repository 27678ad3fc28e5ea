# What `./run test-qt6` builds qgis_core against, apart from Qt. Debian 12's own GDAL is too old.
channels: [conda-forge, nodefaults]
dependencies:
  - libgdal-core=3.13.3
  - geos=3.14.1
  - proj=9.9.0
  - libpng=1.6.59
  - sqlite=3.53.4
  - expat=2.8.5
  - libzip=1.12.1
  - libprotobuf=7.35.1
  - exiv2=0.28.8
  - zstd=1.5.7
  - zlib=1.3.2
