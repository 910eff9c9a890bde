// Machine code for runs of instructions, which passes values on in the processor's registers.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/accelerate/fusion/fused_run.hpp"

namespace warpchalk {

inline constexpr u32 fused_cells = 32;
// Each waits in a processor register of its own for the end of its run.
inline constexpr int most_fused_comparisons = 4;

// Not 0 if a check has failed. A run with no terms and no checks also serves as a Handler.
using FusedFunction = u32 (*)(const u64* offsets, std::byte* frame, LaneMask lanes, const u64* terms);

struct FusedCode {
    std::vector<void*> entries;  // By run; empty where the system forbids generated code.
    std::shared_ptr<const void> owner;
};

FusedCode generate_fused_code(std::span<const FusedRun* const> runs);

}  // namespace warpchalk
