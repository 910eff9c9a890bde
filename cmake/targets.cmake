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
set(WARPCHALK_WARM_FLAGS -O1 CACHE STRING "Optimisation of the rest of the simulator")
set(WARPCHALK_COLD_FLAGS -Og CACHE STRING "Optimisation of everything else")

# Adds the .cpp files under FOLDERS to a target. HOT and WARM choose the flags above.
function(warpchalk_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "HOT;WARM" "" "FOLDERS")
    set(sources)
    foreach(folder IN LISTS arg_FOLDERS)
        file(GLOB_RECURSE found CONFIGURE_DEPENDS ${folder}/*.cpp)
        # A unity build compiles each folder as one, so that a new file never changes what others are compiled with.
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${found} PROPERTIES UNITY_GROUP ${group})
        list(APPEND sources ${found})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    if(arg_HOT AND CMAKE_UNITY_BUILD)
        # A unity build leaves out files that have options of their own, so these get a target of their own.
        add_library(${target}_hot OBJECT ${sources})
        set_target_properties(${target}_hot PROPERTIES UNITY_BUILD_MODE GROUP)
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
    set(optimisation ${WARPCHALK_COLD_FLAGS})
    if(arg_HOT OR arg_WARM)
        set(optimisation ${WARPCHALK_WARM_FLAGS})
    endif()
    # A fused multiply-add that the PTX did not ask for would change results.
    target_compile_options(${target} PRIVATE ${optimisation} -ffp-contract=off
        -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror
        # At low optimisation this one mistakes an empty std::optional for a fault.
        $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endfunction()

# HOT or WARM may follow the target, to choose the flags above.
function(warpchalk_compile_options target)
    set(heat ${ARGN} COLD)
    list(GET heat 0 heat)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    # A fused multiply-add that the PTX did not ask for would change results.
    target_compile_options(${target} PRIVATE ${WARPCHALK_${heat}_FLAGS} -ffp-contract=off
        -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror
        # At low optimisation this one mistakes an empty std::optional for a fault.
        $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endfunction()
