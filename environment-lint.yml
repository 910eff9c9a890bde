channels: [conda-forge, nodefaults]
dependencies:
  - clang-format=22.1.0
  - clang-tools=22.1.0
  - clang-22=22.1.5  # Has the headers, such as stddef.h, that come with a compiler.
