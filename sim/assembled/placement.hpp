// Where the work of each straight stretch of PTX went in the machine code, and how many times it is there.
//
// The line table is only a witness: the assembler moves, shares and invents instructions. So each PTX instruction that
// becomes just one machine instruction votes for the places of its own copies, and the heaviest vote stands.
#pragma once

#include <vector>

#include "sim/assembled/machine_graph.hpp"

namespace warpchalk::assembled {

struct Placement {
    struct Copies {
        u32 block = 0;
        u32 count = 0;
        bool operator==(const Copies&) const = default;
        auto operator<=>(const Copies&) const = default;
    };

    // It has no branch or call but at its end.
    struct Stretch {
        Pc begin = 0;
        Pc end = 0;
        std::vector<Copies> copies;  // By block. None if it left no trace.
        u32 weight = 0;              // How sure that is.
    };

    struct Part {
        u32 stretch = 0;
        u32 count = 0;
        bool predicated = false;
    };

    Placement(const Kernel& kernel, const MachineKernel& code, const MachineGraph& graph);

    // Of an instruction that the assembler may neither move nor run needlessly.
    static constexpr u32 certain = 16;

    std::vector<Stretch> stretches;
    std::vector<u32> stretch_of;           // By Pc.
    std::vector<std::vector<Part>> parts;  // By block.
};

}  // namespace warpchalk::assembled
