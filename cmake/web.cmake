# The build for WebAssembly, which tools/build-web configures: its flags, and its libraries under their native names.
set(WARPCHALK_WEB_LIBRARIES "" CACHE PATH "Holds include/ with the header-only libraries, and zstd/ and cmark/ with their sources")
set(WARPCHALK_ACCELERATE OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

add_compile_options(-msimd128 -fwasm-exceptions)
add_link_options(-O2 -fwasm-exceptions -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sSTACK_SIZE=8MB)
# conda-forge has no Binaryen as new as Emscripten asks for. The one in environment-binaryen.yml does all that we use.
add_link_options(-Wno-version-check)

function(warpchalk_header_library name)
    add_library(${name} INTERFACE IMPORTED)
    target_include_directories(${name} INTERFACE ${WARPCHALK_WEB_LIBRARIES}/include)
    target_compile_definitions(${name} INTERFACE ${ARGN})
endfunction()
warpchalk_header_library(hwy::hwy HWY_HEADER_ONLY HWY_COMPILE_ONLY_STATIC)
warpchalk_header_library(nlohmann_json::nlohmann_json)
warpchalk_header_library(tomlplusplus::tomlplusplus)

# As a header alone, it would be compiled again in every folder.
file(CONFIGURE OUTPUT fmt.cpp CONTENT [[
#include <fmt/format-inl.h>
namespace parts = fmt::detail;
template auto parts::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto parts::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template auto parts::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto parts::decimal_point_impl<char>(locale_ref) -> char;
]])
add_library(fmt STATIC ${PROJECT_BINARY_DIR}/fmt.cpp)
target_include_directories(fmt SYSTEM PUBLIC ${WARPCHALK_WEB_LIBRARIES}/include)
target_compile_options(fmt PRIVATE -Os)
add_library(fmt::fmt ALIAS fmt)

enable_language(C)
file(CONFIGURE OUTPUT xxhash.c CONTENT "#include <xxhash.h>\n")
add_library(xxhash STATIC ${PROJECT_BINARY_DIR}/xxhash.c)
target_include_directories(xxhash SYSTEM PUBLIC ${WARPCHALK_WEB_LIBRARIES}/include)
target_compile_definitions(xxhash PRIVATE XXH_STATIC_LINKING_ONLY XXH_IMPLEMENTATION)
target_compile_options(xxhash PRIVATE -O2)
set(WARPCHALK_XXHASH xxhash)

set(zstd ${WARPCHALK_WEB_LIBRARIES}/zstd/lib)
file(GLOB zstd_sources ${zstd}/common/*.c ${zstd}/compress/*.c ${zstd}/decompress/*.c)
add_library(zstd STATIC ${zstd_sources})
set_target_properties(zstd PROPERTIES UNITY_BUILD OFF)
target_include_directories(zstd SYSTEM PUBLIC ${zstd})
# Recordings are written at the fastest level, which needs none of the slower searches.
foreach(search DFAST GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA)
    target_compile_definitions(zstd PRIVATE ZSTD_EXCLUDE_${search}_BLOCK_COMPRESSOR)
endforeach()
target_compile_options(zstd PRIVATE -Os)
add_library(zstd::libzstd_shared ALIAS zstd)

set(cmark ${WARPCHALK_WEB_LIBRARIES}/cmark)
file(GLOB cmark_sources ${cmark}/*.c)
list(FILTER cmark_sources EXCLUDE REGEX "/(C[^/]*|cmark-fuzz|harness|main)[.]c$")
add_library(cmark_gfm STATIC ${cmark_sources})
set_target_properties(cmark_gfm PROPERTIES UNITY_BUILD OFF)
target_include_directories(cmark_gfm SYSTEM PUBLIC ${cmark})
target_compile_definitions(cmark_gfm PUBLIC CMARK_GFM_STATIC_DEFINE CMARK_GFM_EXTENSIONS_STATIC_DEFINE)
target_compile_options(cmark_gfm PRIVATE -Os -w)
