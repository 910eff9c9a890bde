// A read-only look at the warp that is executing. It is valid only during the call that it is passed to.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/machine/block.hpp"
#include "sim/model/allocation.hpp"

namespace warpchalk {

struct StackFrame {
    u32 function = 0;  // Into Kernel::functions.
    Pc pc = 0;         // The instruction being executed; in an outer frame, its call.
    u32 frame = 0;     // For `read_register` and `local_address`.
};

// One register's values, lane by lane and zero-extended.
class LaneCells {
public:
    LaneCells(const std::byte* cells, ptx::Type type) : cells_(cells), size_(ptx::size_of(type)) {}

    u64 operator[](u32 lane) const {
        if (size_ == 0) return has_lane(*reinterpret_cast<const LaneMask*>(cells_), lane) ? 1 : 0;
        if (size_ >= sizeof(u64)) return reinterpret_cast<const u64*>(cells_)[lane];
        return reinterpret_cast<const u32*>(cells_)[lane] & first_lanes(8 * size_);
    }

private:
    const std::byte* cells_;
    u32 size_;
};

// The part of an Execution that says where it stands. Observers ask for that at every event.
class Whereabouts {
protected:
    explicit Whereabouts(const Launch& launch) : launch_(launch) {}

    const Launch& launch_;
    Block* block_ = nullptr;
    Warp* warp_ = nullptr;
    const Op* op_ = nullptr;
    const Op* end_ = nullptr;  // Of the instructions being executed, which the warp's counts already include.
    u32 frame_ = 0;

    friend class WarpView;
};

class WarpView {
public:
    // Of an Execution.
    explicit WarpView(const Whereabouts& at) : at_(at) {}

    const Launch& launch() const { return at_.launch_; }
    const Kernel& kernel() const { return *launch().kernel; }
    u64 block() const { return at_.block_->index; }
    // Of its block, among those that are resident together.
    u32 place() const { return at_.block_->place; }
    u32 warp() const { return at_.warp_->index; }
    ThreadId thread(u32 lane) const;
    // Lanes that exist and have not exited.
    LaneMask live() const { return at_.warp_->live; }
    // How many launches and copies the grid's threads have asked for so far.
    u32 children() const;

    // The instruction being executed.
    Pc pc() const { return at_.op_->pc; }
    StepName step() const {
        const u64 to_come = at_.op_->steers ? 1 : static_cast<u64>(at_.end_ - at_.op_);
        return {launch().index, block(), warp(), at_.warp_->executed - to_come};
    }
    // Its line in the user's source; inside a library function, the line of the call.
    const SourceLine& where() const;
    // The innermost instruction on the stack that has such a line.
    Pc user_pc() const;
    // The calls that the active lanes are in, innermost first.
    std::vector<StackFrame> stack() const;
    StackFrame innermost() const { return {at_.warp_->frames[at_.frame_].function, pc(), at_.frame_}; }
    // Tells apart the instruction and the calls that led to it, far quicker than `stack`. Of a recursion, it heeds only
    // the innermost calls.
    u64 stack_digest() const;

    // How many calls deep the active lanes are.
    u32 depth() const;
    // A register of the innermost frame, laid out as Registers says.
    const std::byte* cells(Slot slot) const { return at_.warp_->registers_of(at_.frame_).cells<std::byte>(slot); }
    // Register `index` of the frame's ptx::Function. Empty if no instruction names it.
    std::optional<LaneCells> register_cells(const StackFrame& frame, u32 index) const;
    std::optional<u64> read_register(const StackFrame& frame, u32 index, u32 lane) const;
    // A register's, negated if the operand says so, or an immediate's.
    u64 operand_bits(const StackFrame& frame, const ptx::Operand& operand, u32 lane) const;
    // The address of a byte of one of the frame's `.local` variables.
    std::optional<Address> local_address(const StackFrame& frame, std::string_view symbol, u32 offset) const;

    // The array that an address lies in or, failing that, has most plausibly run out of. It may have been freed.
    std::optional<Region> region_near(Address address) const;
    // Of a global or constant Region.
    const Allocation& allocation(u32 id) const;
    // Reads memory as `lane` sees it, unobserved. False if the bytes are not all within one live array.
    bool read(u32 lane, Address address, std::span<std::byte> bytes) const;

private:
    const Execution& execution() const;

    const Whereabouts& at_;
};

}  // namespace warpchalk
