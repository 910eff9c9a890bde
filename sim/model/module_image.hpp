// Compiled device code, as a Recording holds it.
#pragma once

#include <string>

namespace warpchalk {

// One translation unit.
struct ModuleImage {
    std::string ptx;
    // The same unit built with -G, for names and types. Empty when `ptx` is that build, or when there is none.
    std::string debug_ptx;
    bool operator==(const ModuleImage&) const = default;
};

}  // namespace warpchalk
