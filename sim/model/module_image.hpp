// Compiled device code, as a Recording holds it.
#pragma once

#include <string>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

// What ptxas made of a function.
struct AssembledFunction {
    std::string name;  // In PTX; "$KERNEL$FUNCTION" for the copy that one kernel holds.
    u32 registers = 0;
    u32 frame_bytes = 0;  // On a thread's stack.
    u32 spill_bytes = 0;
    bool operator==(const AssembledFunction&) const = default;
};

// What a GPU would be given. It is always of the user's own build.
struct MachineCode {
    std::vector<AssembledFunction> functions;  // By name. Empty if the code was not assembled for an H100.
    bool of_other_build = false;               // The PTX beside it is as written, so its calls are not these.
    std::string listing;                       // Its instructions, in the form that sim/assembled reads.
    bool operator==(const MachineCode&) const = default;
};

// One translation unit.
struct ModuleImage {
    std::string ptx;
    // The same unit built with -G, for names and types. Empty when `ptx` is that build, or when there is none.
    std::string debug_ptx;
    MachineCode machine_code;
    bool operator==(const ModuleImage&) const = default;
};

}  // namespace warpchalk
