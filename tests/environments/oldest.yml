# The oldest QGIS that the plugin supports, for `./run test-oldest`.
channels: [conda-forge, nodefaults]
dependencies:
  - qgis=3.40.3
  - python=3.11
  - libgdal-core=3.10.2
  - geos=3.13.0
  - libpng=1.6.59
