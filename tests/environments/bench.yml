# The peers of `./run bench`. GEOS is the version of environment.yml, since both load into one process.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - geos=3.14.1
  - sqlite>=3.45
  - numpy=2.5.4
  - scipy=1.18.1
  - scikit-learn=1.9.1
  - fastcluster=1.3.0
  - libpysal=4.14.1
  - esda=2.9.0
  - spopt=0.7.0
  - numba=0.68.0
  - geopandas-base=1.2.0
  - pyogrio=0.13.0
  - threadpoolctl=3.7.0
