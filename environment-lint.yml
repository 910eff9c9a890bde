channels: [conda-forge, nodefaults]
dependencies:
  - clang-format=21.1.8
  - clang-tools=21.1.8
