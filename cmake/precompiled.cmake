# The library headers that most folders include, compiled once for each level of optimisation. That saves about a
# quarter of a unity build. Other builds do without, and so show a missing #include.
if(NOT CMAKE_UNITY_BUILD)
    return()
endif()
# GCC takes a precompiled header only with the flag that it was made with.
set(CMAKE_CXX_COMPILE_OPTIONS_PIE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})

function(warpchalk_precompile heat)
    set(source ${PROJECT_BINARY_DIR}/precompiled.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "")
    add_library(precompiled_${heat} OBJECT EXCLUDE_FROM_ALL ${source})
    set_target_properties(precompiled_${heat} PROPERTIES UNITY_BUILD OFF)
    warpchalk_set_flags(precompiled_${heat} ${heat})
    target_link_libraries(precompiled_${heat} PRIVATE fmt::fmt)
    target_precompile_headers(precompiled_${heat} PRIVATE <fmt/format.h> <algorithm> <array> <bit> <cmath> <cstring>
        <filesystem> <functional> <map> <memory> <optional> <set> <span> <string> <unordered_map> <vector> ${ARGN})
endfunction()

foreach(heat HOT WARM COLD)
    warpchalk_precompile(${heat})
endforeach()
if(WARPCHALK_TESTS AND NOT EMSCRIPTEN)
    warpchalk_precompile(TEST <catch2/catch_test_macros.hpp> <catch2/generators/catch_generators.hpp>
        <catch2/matchers/catch_matchers_string.hpp>)
endif()
