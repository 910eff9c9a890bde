find_library(WARPCHALK_REAL_CUDART cudart REQUIRED NO_DEFAULT_PATH
    PATHS ${toolkit_targets} ${toolkit_root} PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_library(WARPCHALK_CAPSTONE capstone REQUIRED)
find_library(WARPCHALK_LIBDW dw REQUIRED)
find_library(WARPCHALK_LZ4 lz4 REQUIRED)
find_package(zstd REQUIRED)

# Ours has every function of the toolkit's runtime, so that a program which only mentions one still runs.
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${WARPCHALK_REAL_CUDART}
    OUTPUT_VARIABLE symbol_table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _*cuda[A-Za-z0-9_]+" entry_points "${symbol_table}")
list(TRANSFORM entry_points REPLACE " T " "")

warpchalk_folder(cuda/runtime/tables PROGRAM warpchalk_cudart_tables LIBRARIES toolkit_headers ${WARPCHALK_REAL_CUDART})
set_target_properties(warpchalk_cudart_tables PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT generated.cpp
    COMMAND warpchalk_cudart_tables generated.cpp ${entry_points}
    DEPENDS warpchalk_cudart_tables
    COMMENT "Listing the functions and errors of the toolkit's runtime")

set(CMAKE_UNITY_BUILD ON) # Every file includes the same large headers.
warpchalk_folder(cuda/runtime/traps WARM USES sim/model LIBRARIES ${WARPCHALK_CAPSTONE} ${CMAKE_DL_LIBS})
warpchalk_folder(cuda/runtime/clock WARM USES cuda/runtime/traps)
warpchalk_folder(cuda/runtime/host USES cuda/elf cuda/protocol cuda/runtime/clock sim/device sim/format sim/report
    cuda/handover sim/reference/numbers
    LIBRARIES ${WARPCHALK_LIBDW} ${WARPCHALK_LZ4} zstd::libzstd_shared SHARES toolkit_headers Threads::Threads)
warpchalk_folder(cuda/runtime/context USES cuda/runtime/host)
warpchalk_folder(cuda/runtime/mistakes USES cuda/runtime/context)
warpchalk_folder(cuda/runtime/work USES cuda/runtime/mistakes)
warpchalk_folder(cuda/runtime/api SHARED warpchalk_cudart USES cuda/runtime/work)

target_sources(warpchalk_cudart PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/generated.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON SKIP_LINTING ON COMPILE_OPTIONS -O0)
target_link_options(warpchalk_cudart PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
# In a folder of its own, where it cannot be taken for the toolkit's.
set_target_properties(warpchalk_cudart PROPERTIES
    CXX_VISIBILITY_PRESET default # exports.map decides.
    DISABLE_PRECOMPILE_HEADERS ON # They were made with another visibility.
    OUTPUT_NAME cudart SOVERSION 13
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpchalk
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
