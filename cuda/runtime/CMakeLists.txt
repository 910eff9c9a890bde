find_library(WARPCHALK_REAL_CUDART cudart REQUIRED NO_DEFAULT_PATH
    PATHS ${toolkit_targets} ${toolkit_root} PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_library(WARPCHALK_LIBDW dw REQUIRED)
find_library(WARPCHALK_LZ4 lz4 REQUIRED)
find_package(Threads REQUIRED)
find_package(zstd REQUIRED)

# Ours has every function of the toolkit's runtime, so that a program which only mentions one still runs.
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${WARPCHALK_REAL_CUDART}
    OUTPUT_VARIABLE symbol_table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _*cuda[A-Za-z0-9_]+" entry_points "${symbol_table}")
list(TRANSFORM entry_points REPLACE " T " "")

add_executable(warpchalk_cudart_tables)
warpchalk_sources(warpchalk_cudart_tables FOLDERS tables)
target_include_directories(warpchalk_cudart_tables SYSTEM PRIVATE ${WARPCHALK_CUDA_INCLUDE})
target_link_libraries(warpchalk_cudart_tables PRIVATE ${WARPCHALK_REAL_CUDART})
set_target_properties(warpchalk_cudart_tables PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT generated.cpp
    COMMAND warpchalk_cudart_tables generated.cpp ${entry_points}
    DEPENDS warpchalk_cudart_tables
    COMMENT "Listing the functions and errors of the toolkit's runtime")

add_library(warpchalk_cudart SHARED lifetime.cpp ${CMAKE_CURRENT_BINARY_DIR}/generated.cpp)
warpchalk_sources(warpchalk_cudart FOLDERS api context host mistakes)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/generated.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_LINTING ON COMPILE_OPTIONS -O0)
target_include_directories(warpchalk_cudart SYSTEM PRIVATE ${WARPCHALK_CUDA_INCLUDE})
target_link_libraries(warpchalk_cudart PRIVATE
    warpchalk_sim warpchalk_elf ${WARPCHALK_LIBDW} ${WARPCHALK_LZ4} zstd::libzstd_shared Threads::Threads)
target_link_options(warpchalk_cudart PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
# In a folder of its own, where it cannot be taken for the toolkit's.
set_target_properties(warpchalk_cudart PROPERTIES
    UNITY_BUILD ON # Every file includes the same large headers.
    CXX_VISIBILITY_PRESET default # exports.map decides.
    OUTPUT_NAME cudart SOVERSION 13
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpchalk
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
