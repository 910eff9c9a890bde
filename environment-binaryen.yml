# Emscripten's package pins a Binaryen that cannot read what its compiler writes, so this one lives apart.
channels: [conda-forge, nodefaults]
dependencies:
  - binaryen=121
