// A machine instruction as the model of an SM sees it: which unit it takes, for how long, and what it waits for.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "sim/assembled/machine_kernel.hpp"
#include "sim/model/machine_timing.hpp"

namespace warpchalk::timing {

// Each scheduler has one of each.
enum class Unit : u8 {
    control,
    alu,
    fp32,
    multiplier,
    fp16,
    fp64,
    special,
    tensor,
    memory,
    constant,
    texture,
    uniform,
    system,
};
inline constexpr std::size_t unit_count = static_cast<std::size_t>(Unit::system) + 1;

enum class Role : u8 {
    compute,
    access,
    copy,  // From global to shared memory. The warp waits for it only in a group.
    commit_copies,
    await_copies,
    barrier,  // Of the whole block.
};

inline constexpr u8 no_scoreboard = 6;

struct TimedInstruction {
    Unit unit = Unit::control;
    Role role = Role::compute;
    u8 awaits = 0;  // A bit for each scoreboard.
    u8 on_result = no_scoreboard;
    u8 on_read = no_scoreboard;
    u8 groups_left = 0;  // By a wait for copies.
    bool is_spill = false;
    bool converts_double = false;
    std::array<u8, 2> reads{};        // From each bank of registers,
    std::array<u8, 2> fresh_reads{};  // and without those that the instruction before it keeps.
    float slots = 1;                  // Until its scheduler may issue again.
    float stall = 1;                  // Until its warp may issue again.
    float interval = 1;               // Until its unit takes another.
    float latency = 0;                // Until its scoreboard clears, if it makes no access.
    u32 line = 0;                     // Into TimedCode::lines.
    Pc pc = 0;
    std::string_view opcode;
};

struct TimedCode {
    std::vector<TimedInstruction> instructions;  // As in the MachineKernel.
    std::vector<SourceLine> lines;               // In source order.
};

TimedCode time_code(const Kernel& kernel, const assembled::MachineKernel& code, const MachineTiming& timing);

// What a tensor core does in a cycle with matrices of halves.
double tensor_operations_per_cycle(const SmTiming& sm);

}  // namespace warpchalk::timing
