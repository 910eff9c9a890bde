// One warp's state, as a copyable value: its registers, its calls, and the groups of lanes that have parted.
#pragma once

#include <array>
#include <vector>

#include "sim/base/aligned_bytes.hpp"
#include "sim/base/digest.hpp"
#include "sim/machine/kernel.hpp"

namespace warpchalk {

inline constexpr u32 no_join = ~u32{0};

enum class Wait : u8 { none, barrier, warp_sync };

// Lanes that execute together.
struct Path {
    LaneMask lanes = 0;
    Pc pc = 0;  // The next instruction. A path that waits does so at the one before.
    Pc rejoin_pc = no_pc;
    u32 join = no_join;  // Where it must next wait for the lanes that it parted from.
    u32 frame = 0;
    Pc decided_at = no_pc;  // Its last conditional branch or call; it has come straight from `since`.
    Pc since = 0;
    Wait wait = Wait::none;
    u8 barrier = 0;
    LaneMask named = 0;  // At a warp-level operation: the live lanes that its masks named when it arrived.
};

// A place where lanes wait for each other. Joins nest.
struct Join {
    LaneMask expected = 0;  // None once it is over.
    LaneMask arrived = 0;
    Pc pc = 0;
    Pc parted_at = 0;
    u32 frame = 0;
    u32 parent = no_join;
};

// Lanes that have parted can be in different calls, so frames form a tree.
struct Frame {
    LaneMask lanes = 0;  // None once all have returned; its room is then reused.
    u32 function = 0;
    u32 offset = 0;  // In Warp::registers.
    u32 room = 0;
    u32 local_start = 0;  // On each lane's stack.
    u32 caller = 0;
    Pc call_pc = no_pc;
    u32 join = no_join;  // Where its lanes wait after returning.
    u32 depth = 0;
};

// Tells a warp that waits in a loop for memory to change from one that computes.
struct SpinDetector {
    std::array<u64, 4> recent_polls{};
    u32 polls = 0;
    u32 repeats = 0;
    u32 long_turns = 0;
    u64 yield_at = 0;  // The instruction count from which a backward branch gives up the turn.
    bool spinning = false;
};

struct Warp {
    Path path;  // The one that executes. It has no lanes when every path is parked or waits at a join.
    std::vector<Path> parked;
    std::vector<Join> joins;
    std::vector<Frame> frames;
    AlignedBytes registers;
    AlignedBytes local;  // Word after word, each with a cell for every lane.
    LaneMask live = 0;
    u64 executed = 0;
    u32 index = 0;  // In its block.
    bool ready = false;
    SpinDetector spin;
    u64 outcomes_reached = 0;  // Two bits for each condition of several branches, since it last began.
    u64 cycles = 0;            // As of the last read of the clock.
    u64 idle_cycles = 0;
    u32 clock_reads = 0;
    std::vector<u32> runtime_errors;  // Each lane's cudaGetLastError; empty until one is asked for.

    Registers registers_of(u32 frame) { return Registers(registers.data() + frames[frame].offset); }

    // The innermost instruction that has a line in the user's source: this one, or a call that led to it.
    Pc user_pc(const Kernel& kernel, u32 frame, Pc pc) const;

    // Makes the current path's lanes wait for each other at `pc`, unless they will anyway.
    void join_at(Pc pc, Pc parted_at);
    // Sends some of the current path's lanes to `pc`, to run later.
    void park(LaneMask lanes, Pc pc);
    // The current path's lanes will not come to the joins between their own and `outer`.
    void skip_joins(u32 outer);
    // Lets paths arrive at their joins, and makes one that can execute the current one. False if none can.
    bool settle();
    // Gives another path the turn. False if there is none that can execute.
    bool rotate();
    // Lets lanes go on from a join without the rest, who may be waiting for them. False if none waits at one.
    bool break_join();
    // Paths that have come to the same place run as one.
    void merge_paths();

    template <class Visit>
    void for_each_path(const Visit& visit) {
        if (path.lanes != 0) visit(path);
        for (Path& other : parked) visit(other);
    }

    void add_to(Digest& digest) const;

private:
    void enter(Path& entering, u32 join) const;
    Path leave(u32 join);
    bool unpark();
};

}  // namespace warpchalk
