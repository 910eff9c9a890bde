#pragma once

#include <algorithm>

#include "sim/machine/kernel.hpp"

namespace warpchalk {

// As a GPU counts it: padded for the `extern __shared__` arrays of the kernel's module, even if it uses none.
inline u32 padded_static_shared_bytes(const Kernel& kernel) {
    u32 alignment = 1;
    for (const ptx::Variable& variable : kernel.program->modules()[kernel.functions.front().module].variables)
        if (variable.space == Space::shared && variable.size == 0) alignment = std::max(alignment, variable.alignment);
    return static_cast<u32>(round_up(kernel.static_shared_bytes, alignment));
}

}  // namespace warpchalk
