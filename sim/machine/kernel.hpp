// A kernel ready to run: its own code and that of every function that it may call, decoded.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/source.hpp"
#include "sim/machine/frame_layout.hpp"
#include "sim/machine/op.hpp"
#include "sim/machine/program.hpp"
#include "sim/model/address_space.hpp"
#include "sim/model/instruction_desc.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {

inline constexpr Pc no_pc = ~Pc{0};

// An instruction that reads a clock: `preset` is renewed, and `then` does the rest.
struct ClockRead {
    Preset preset;
    Handler then = nullptr;
};

// An instruction in its place in a kernel: what tools need to know, and its handler does not.
struct OpInfo : InstructionDesc {
    const ptx::Instruction* instruction = nullptr;
    u32 function = 0;          // Into Kernel::functions.
    SourceLine where;          // Unknown in library functions that were not inlined: see WarpView::where.
    u32 line_id = 0;           // The same for instructions of the same source line; 0 where that is unknown.
    bool in_library = false;   // Written in a header of the toolkit, though perhaps inlined into the user's code.
    bool in_epilogue = false;  // From here the function only returns.
    u32 counter = 0;           // Of an access, a branch or a call: into Kernel::counted.
    std::optional<ClockRead> clock;
    std::vector<Pc> targets;  // Of a branch.
    Pc rejoin = no_pc;        // Where lanes that part at this branch meet again, if they do before returning.
};

struct KernelFunction {
    u32 module = 0;
    const ptx::Function* source = nullptr;
    // Instruction i of `source` is at `entry + i`; one more returns, for code that runs off its end.
    Pc entry = 0;
    FrameLayout frame;
    AssembledFunction assembled;  // All 0 where ptxas inlined it, or did not run.
};

struct SharedArray {
    std::string symbol;  // In PTX. All `extern __shared__` arrays are one, under the first one's symbol.
    Address address = 0;
    u32 offset = 0;  // In the block's shared memory.
    u32 size = 0;    // 0 for the dynamic array, whose size the launch gives.
    bool dynamic = false;
};

// A part of a function's local memory that has bounds of its own.
struct LocalArray {
    u32 function = 0;    // Into Kernel::functions.
    std::string symbol;  // The PTX variable that it is part of: the depot, as a rule.
    u32 offset_in_symbol = 0;
    u32 offset = 0;  // In the function's local memory.
    u32 size = 0;
};

struct KernelParameter {
    u32 offset = 0;
    u32 size = 0;
};

struct Kernel {
    const Program* program = nullptr;
    std::string name;                       // As the source has it, without parameters: "reduce<256>".
    std::vector<KernelFunction> functions;  // The kernel itself comes first.
    std::vector<Op> ops;
    std::vector<OpInfo> info;  // By Pc, like `ops`.
    std::vector<KernelParameter> parameters;
    u32 parameter_bytes = 0;
    std::vector<SharedArray> shared_arrays;
    u32 static_shared_bytes = 0;
    std::vector<LocalArray> local_arrays;
    u32 shared_storage_bytes = 0;  // The static arrays, with the padding that the simulator puts between them.
    std::vector<Pc> counted;       // The instructions that have counts.
    u32 access_sites = 0;          // How many instructions remember an address pattern.
    std::vector<std::shared_ptr<const void>> kept;
};

// For each of a grid's streams, how many of the grid's children there were once its latest had been asked for.
using ChildClock = std::map<u64, u32>;

// Where a launch or a copy that a thread asked for stands among those of the same grid.
struct ChildOrder {
    u32 birth = 0;      // How many were asked for before it.
    u64 stream = 0;     // Those of one stream follow one another.
    bool tail = false;  // It waits for its parent, and for the parent's other children.
    ChildClock after;   // What it waits for in other streams, through events.
};

// One kernel launch.
struct Launch {
    const Kernel* kernel = nullptr;
    u32 index = 0;  // Among all launches of the run.
    Dim3 grid;
    Dim3 block;
    u32 dynamic_shared_bytes = 0;
    std::vector<std::byte> arguments;  // Laid out as Kernel::parameters says.
    bool cooperative = false;
    std::optional<u32> parent;  // The launch whose thread made this one.
    Address workspace = 0;      // Of a cooperative launch: where its grid barrier lives.
    SourceLine where;
    u64 heap_bytes = 0;                          // The most that `malloc` may have handed out at once.
    u64 pending_children = ~u64{0};              // How many launches from within it may be unfinished at once.
    std::vector<std::string> opted_in_children;  // As in host::LaunchKernel.
    ChildOrder order;                            // If it has a parent.
    u64 stack_bytes = ~u64{0};                   // What a thread has for recursion.

    // Of `Kernel::shared_arrays[id]`, with the size that this launch gives it.
    Region shared_region(u32 id) const {
        const SharedArray& array = kernel->shared_arrays[id];
        return {Space::shared, array.address, array.dynamic ? dynamic_shared_bytes : array.size, id};
    }
    const Machine& machine() const { return kernel->program->machine(); }
    ThreadId thread(u64 block_index, u32 warp, u32 lane) const {
        return {block_index, warp * machine().warp_size + lane};
    }
};

}  // namespace warpchalk
