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
// What nearly any header of the host's brings with it; and that with the 16-bit floats, which are slow to compile.
inline constexpr const char* host_types_header = "warpchalk_host_types.h";
inline constexpr const char* host_halves_header = "warpchalk_host_halves.h";

std::span<const StandInHeader> stand_in_headers();

}  // namespace warpchalk
