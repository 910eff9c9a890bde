# How every warpchalk target is compiled.
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Only code that runs once per warp instruction repays the time that optimising it takes.
set(WARPCHALK_HOT_FLAGS -O2 CACHE STRING "Optimisation of the interpreter and the analyses")
set(WARPCHALK_COLD_FLAGS -O1 CACHE STRING "Optimisation of everything else")

# Adds the .cpp files under FOLDERS to a target. HOT marks code that the simulator's speed depends on.
function(warpchalk_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "FOLDERS")
    foreach(folder IN LISTS arg_FOLDERS)
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
        target_sources(${target} PRIVATE ${sources})
        if(arg_HOT)
            set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${WARPCHALK_HOT_FLAGS}")
        endif()
    endforeach()
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    # A fused multiply-add that the PTX did not ask for would change results.
    target_compile_options(${target} PRIVATE ${WARPCHALK_COLD_FLAGS} -ffp-contract=off
        -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)
endfunction()
