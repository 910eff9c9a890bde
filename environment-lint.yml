channels: [conda-forge, nodefaults]
dependencies:
  - clang-format=21.1.8
  - clang-tools=21.1.8
  - clang-21=21.1.8  # Has the headers, such as stddef.h, that come with a compiler.
