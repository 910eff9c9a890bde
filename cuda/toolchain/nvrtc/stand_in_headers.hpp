// NVRTC has no C or C++ library. These stand in for the headers that kernels commonly include.
#pragma once

#include <span>

namespace warpchalk {

struct StandInHeader {
    const char* name;
    const char* text;
};

// The stand-in that gives what nvcc gives with no #include at all, such as INFINITY and INT_MAX.
inline constexpr const char* implicit_header = "warpchalk_implicit.h";

std::span<const StandInHeader> stand_in_headers();

}  // namespace warpchalk
