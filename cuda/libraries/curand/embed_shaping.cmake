# Turns shaping.ptx into a C++ string, without the megabyte of tables that only curand_init uses.
file(READ shaping.ptx ptx)
string(REGEX REPLACE "\n\\.global [^\n]* (precalc_xorwow|mrg32k3a)[^\n]*" "" ptx "${ptx}")
file(WRITE shaping_ptx.cpp
    "namespace warpchalk::curand {\nextern const char shaping_ptx[] = R\"ptx(${ptx})ptx\";\n}\n")
