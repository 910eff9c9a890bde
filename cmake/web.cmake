# The build for WebAssembly, which tools/build-web configures: its flags, and its libraries under their native names.
set(WARPCHALK_WEB_LIBRARIES "" CACHE PATH "Holds include/ with the header-only libraries, and zstd/ with its sources")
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
warpchalk_header_library(fmt::fmt FMT_HEADER_ONLY)
warpchalk_header_library(hwy::hwy HWY_HEADER_ONLY HWY_COMPILE_ONLY_STATIC)
warpchalk_header_library(nlohmann_json::nlohmann_json)
warpchalk_header_library(tomlplusplus::tomlplusplus)

enable_language(C)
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
