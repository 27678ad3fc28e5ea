# The compilers of `./run check-portable`: Clang with libc++, as on macOS, and MinGW for Windows.
channels: [conda-forge, nodefaults]
dependencies:
  - clangxx=22.1.0
  - libcxx-devel=22.1.2
  - gxx_impl_win-64=15.2.0
