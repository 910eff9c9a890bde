// Takes the host code out of a whole program, so that NVRTC can compile its kernels.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpchalk::grading {

// Keeps the device code of a source and its headers, and the types and constants that it names. The rest becomes
// spaces, so that every line keeps its number. Returns the names of the functions and variables that were left out.
std::set<std::string, std::less<>> keep_device_code(std::vector<std::string>& texts);

// Whether it has a __global__ function of this name, with a body.
bool defines_kernel(std::string_view text, std::string_view name);

// Turns `part`, which is a view of `text`, into spaces. Line ends stay, as do the backslashes that join lines.
void blank_out(std::string& text, std::string_view part);

}  // namespace warpchalk::grading
