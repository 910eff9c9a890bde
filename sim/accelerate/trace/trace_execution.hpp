// Executes the steps of a BlockTrace, and holds what their handlers see of it.
#pragma once

#include "sim/isa/memory/transfer.hpp"
#include "sim/machine/execution.hpp"

namespace warpchalk {

struct TraceStep {
    // One of the kernel's own Ops; a known access; a value that was left out is put in place; a guard is checked.
    enum class Kind : u8 { instruction, transfer, restore, check };

    Kind kind = Kind::instruction;
    Handler run = nullptr;
    const Op* op = nullptr;
    LaneMask lanes = 0;
    u64 offset = 0;  // Of a known access: its first lane's in the array, before any delta.

    // A known access to global or constant memory.
    bool is_in_footprint() const { return kind == Kind::transfer && op->slots[1] != 0; }
};

// An array of known accesses, as it lies for the block that is being played.
struct TraceBase {
    std::byte* bytes = nullptr;
    u64 delta = 0;
    u32 load_listeners = 0;  // As Execution::listeners_of gives them.
    u32 store_listeners = 0;
    PagedBytes* paged = nullptr;  // This and the next are null for shared memory.
    const Region* region = nullptr;
};

class TraceExecution final : public Execution {
public:
    using Execution::Execution;

    // Stops short, and gives false, at a step that calls `steered`.
    bool run_steps(Block& block, Warp& warp, std::span<const TraceStep> steps) {
        block_ = &block;
        warp_ = &warp;
        steered_ = false;
        const Registers registers(warp.registers.data());
        for (const TraceStep& next : steps) {
            current = &next;
            next.run(*next.op, registers, next.lanes, *this);
            if (steered_) return false;
        }
        return true;
    }

    // For an event that is sent after the block has run. `instruction` is as in StepName.
    WarpView view_of_past(Block& block, Warp& warp, Pc pc, u64 instruction) {
        block_ = &block;
        warp_ = &warp;
        warp.executed = instruction + 1;
        end_ = kernel().ops.data() + pc + 1;
        return view(end_[-1]);
    }

    const TraceStep* current = nullptr;
    const TraceBase* bases = nullptr;
    const u64* terms = nullptr;  // They begin with the deltas.
};

// For an access that is known to be served, and is counted already. Its Op has `pattern` as its data; its slots are the
// Transfer's first, and the number of its TraceBase.
Handler known_transfer(const Transfer& transfer, const AccessPattern& pattern);
// Copies slot 1 to slot 0, adding the delta that Op::mode numbers.
Handler affine_move(bool wide);

}  // namespace warpchalk
