// One instruction of an H100, read from its 128 bits. Operands are read only as far as they bear on time and counts.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "sim/model/access_cost.hpp"
#include "sim/model/listing.hpp"

namespace warpchalk::assembled {

// Where it goes once it is issued.
enum class Pipe : u8 {
    alu,       // Integer sums and logic, comparisons, selections, moves, I2FP and F2FP.
    fma,       // FADD, FMUL, FFMA.
    imad,      // Integer products, and the moves and sums that are written as such. The "heavy" half of `fma`.
    fp16,      // With HFMA2.MMA, which is mostly a move of a constant.
    fp64,      // With comparisons.
    special,   // MUFU, conversions, POPC, FLO, BREV, FCHK.
    tensor,    // HMMA, IMMA, DMMA, BMMA.
    memory,    // Loads, stores and atomics; and SHFL, MATCH and fences, which have no `access`.
    constant,  // LDC.
    texture,   // Surfaces too.
    uniform,   // Once for the warp, as is ULDC.
    control,   // Branches, BSSY, BSYNC, barriers, NOP.
    system,    // S2R, S2UR, R2UR, REDUX, and any opcode that is not known.
};

enum class Flow : u8 { next, branch, indirect_branch, call, indirect_call, ret, exit, barrier };

struct MachineAccess {
    AccessKind kind = AccessKind::load;
    Space space = Space::generic;  // LDGSTS is a global load.
    u32 width = 4;                 // Bytes for each lane.
    s32 offset = 0;                // From the address in its first source.
    bool is_float = false;         // Of an atomic.
    bool counts_lanes = false;     // ATOMS.POPC.INC, in which lanes with one address go as one.
};

// The assembler's own schedule. It covers every dependence, so that the hardware looks at no register to issue.
struct Control {
    u8 stall = 1;                 // Cycles until the warp may issue again. Results of fixed latency are due by then.
    bool yields = false;          // The scheduler should prefer another warp next.
    std::optional<u8> on_result;  // The scoreboard, of 6, that counts it until its result is written.
    std::optional<u8> on_read;    // The one that counts it until its sources have been read.
    u8 awaits = 0;                // A bit for each scoreboard that must be at zero before it issues.
    u8 reuse = 0;                 // A bit for each source that is kept for the next instruction.
};

inline constexpr u8 no_register = 255;

struct MachineInstruction {
    std::string_view opcode;  // "FFMA", without modifiers. Empty if it is not known.
    Pipe pipe = Pipe::system;
    Flow flow = Flow::next;
    Control control;
    bool predicated = false;
    bool wide = false;          // IMAD.WIDE and IMAD.HI, and conversions from or to 64 bits, and HMMA on TF32.
    u8 operations = 0;          // Floating-point ones for each lane, with a multiply-add as two. Not of tensor cores.
    u32 tensor_operations = 0;  // For the warp.
    u8 destination = no_register;                                      // None for an atomic that returns nothing.
    std::array<u8, 3> sources{no_register, no_register, no_register};  // Vector registers. The bank is the low bit.
    std::optional<s32> immediate;
    std::optional<MachineAccess> access;
    s64 jump = 0;  // Of a branch or a call: in instructions, from the next one.
};

MachineInstruction read_instruction(const Encoding& bits);

}  // namespace warpchalk::assembled
