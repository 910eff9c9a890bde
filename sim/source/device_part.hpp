// Takes the host code out of a whole program, so that NVRTC can compile its kernels.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpchalk::inspect {

using Names = std::set<std::string, std::less<>>;

struct DevicePart {
    Names host_names;  // Of the functions and variables that were left out.
    // Whether NVRTC, if it compiles what was kept, makes the code that nvcc makes of the whole. False if in doubt.
    bool is_faithful = true;
};

// Keeps the device code of a source and its headers, and the types and constants that it names. The rest becomes
// spaces, so that every line keeps its number. No host header defines any of `settled_macros`.
DevicePart keep_device_code(std::vector<std::string>& texts, const Names& settled_macros);

// The device functions and variables that these texts declare and do not define.
Names undefined_device_names(std::vector<std::string> texts);
Names macros_defined_in(std::string_view text);
// Whether it defines a function or a variable of one of these names.
bool defines_any_of(std::string_view text, const Names& names);

// Whether it has a __global__ function of this name, with a body.
bool defines_kernel(std::string_view text, std::string_view name);

}  // namespace warpchalk::inspect
