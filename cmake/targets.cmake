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

set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "How many files a unity build compiles as one")

# Adds the .cpp files under FOLDERS to a target. HOT marks code that the simulator's speed depends on.
function(warpchalk_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "FOLDERS")
    list(TRANSFORM arg_FOLDERS APPEND /*.cpp OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    if(arg_HOT AND CMAKE_UNITY_BUILD)
        # A unity build leaves out files that have options of their own, so these get a target of their own.
        add_library(${target}_hot OBJECT ${sources})
        target_include_directories(${target}_hot PRIVATE ${PROJECT_SOURCE_DIR})
        target_link_libraries(${target}_hot PRIVATE $<TARGET_PROPERTY:${target},LINK_LIBRARIES>)
        target_compile_definitions(${target}_hot PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
        target_compile_options(${target}_hot PRIVATE $<TARGET_PROPERTY:${target},COMPILE_OPTIONS> ${WARPCHALK_HOT_FLAGS})
        set(sources $<TARGET_OBJECTS:${target}_hot>)
    elseif(arg_HOT)
        set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${WARPCHALK_HOT_FLAGS}")
    endif()
    target_sources(${target} PRIVATE ${sources})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    # A fused multiply-add that the PTX did not ask for would change results.
    target_compile_options(${target} PRIVATE ${WARPCHALK_COLD_FLAGS} -ffp-contract=off
        -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)
endfunction()
