# The linters of `./run lint`, and the Clang of `./run fuzz`.
channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=22.1.0
  - clangxx=22.1.0
  - compiler-rt=22.1.0
  - gxx=16.2.0
  - ruff=0.16.9
  - shellcheck=0.11.0
  - mypy=2.3.0
