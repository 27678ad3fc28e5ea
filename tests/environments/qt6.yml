# The Qt 6 of `./run check-qt6`.
channels: [conda-forge, nodefaults]
dependencies:
  - qt6-main=6.12.0
