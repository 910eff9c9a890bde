// Making blocks and call frames ready to execute.
#pragma once

#include <span>

#include "sim/machine/block.hpp"

namespace warpchalk {

// After this many instructions a warp gives the others a turn, whatever the schedule.
inline constexpr u64 long_turn_instructions = u64{1} << 20;

// Cells in a register.
u32 cell_count_of(const Machine& machine);

// Makes `block` the launch's block `index`, about to start. A block that has run in this launch is reused.
void start_block(const Launch& launch, u64 index, Block& block);
// Only gives it that index, and clears its shared memory.
void place_block(const Launch& launch, u64 index, Block& block);
// To the kernel's own frame in every warp. None may vary by thread.
void apply_block_presets(const Launch& launch, Block& block, std::span<const Preset> presets);

// A frame in which the current path's lanes can run `function`. Empty if the stack is full.
std::optional<u32> make_frame(const Launch& launch, const Block& block, Warp& warp, u32 function, Pc call_pc);

void apply_presets(const Launch& launch, const Block& block, Warp& warp, u32 frame, std::span<const Preset> presets);

// Where byte `offset` of a lane's stack is in Warp::local.
constexpr u64 local_byte(u32 offset, u32 lane, u32 cell_count) {
    return (u64{offset} / 4 * cell_count + lane) * 4 + offset % 4;
}

}  // namespace warpchalk
