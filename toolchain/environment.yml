# Everything that builds, tests and lints ldscope. ./dev rebuilds the toolchain when this file changes.
name: ldscope
channels:
  - conda-forge
dependencies:
  - gcc=14
  - gxx=14
  - sysroot_linux-64=2.28 # lets the result run on old distributions
  - cmake>=3.28
  - ninja
  - ccache
  - pkg-config
  - qt6-main=6.10
  - libgl-devel
  - libegl-devel
  - liblief=0.17.6
  - llvmdev=22 # the demangler, the readers of objects and archives, and large real archives for the link tests
  - graphviz
  - libzip
  - reproc-cpp
  - simdutf
  - zstd
  - zlib
  - openssl
  - fmt
  - cli11
  - nlohmann_json
  - re2
  - clang=22
  - clangxx=22
  - compiler-rt=22
  - clang-tools=22
  - lld=22
  - patchelf
  - python=3.12
  - pip
  - ruff
  - mypy
  - shellcheck
