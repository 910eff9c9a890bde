channels: [conda-forge, nodefaults]
dependencies:
  - clang-format=22.1.8
  - clang-tools=22.1.8
  - clang-22=22.1.8  # Has the headers, such as stddef.h, that come with a compiler.
