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

# A build that must be quick lowers the last two: only code that runs once per warp instruction needs the first.
set(WARPCHALK_HOT_FLAGS -O2 CACHE STRING "Optimisation of the interpreter and the analyses")
set(WARPCHALK_WARM_FLAGS -O2 CACHE STRING "Optimisation of the rest of the simulator")
set(WARPCHALK_COLD_FLAGS -O2 CACHE STRING "Optimisation of everything else")
set(WARPCHALK_TEST_FLAGS -O0)

function(warpchalk_set_flags target heat)
    # A fused multiply-add that the PTX did not ask for would change results.
    target_compile_options(${target} PRIVATE ${WARPCHALK_${heat}_FLAGS} -ffp-contract=off
        -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror
        # At low optimisation this one mistakes an empty std::optional for a fault.
        $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endfunction()

# Compiles the .cpp files of a folder into a target: as one unit in a unity build. HOT, WARM or TEST may follow.
function(warpchalk_compile target folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX UNITY_BUILD_BATCH_SIZE 0)
    set(heat ${ARGN} COLD)
    list(GET heat 0 heat)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    warpchalk_set_flags(${target} ${heat})
    if(TARGET precompiled_${heat})
        target_link_libraries(${target} PRIVATE fmt::fmt)
        target_precompile_headers(${target} REUSE_FROM precompiled_${heat})
    endif()
endfunction()
