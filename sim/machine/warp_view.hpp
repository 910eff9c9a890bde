// A read-only look at the warp that is executing. It is valid only during the call that it is passed to.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/machine/kernel.hpp"
#include "sim/model/allocation.hpp"

namespace warpchalk {

struct StackFrame {
    u32 function = 0;  // Into Kernel::functions.
    Pc pc = 0;         // The instruction being executed; in an outer frame, its call.
    u32 frame = 0;     // For `read_register` and `local_address`.
};

class WarpView {
public:
    explicit WarpView(const Execution& execution) : execution_(execution) {}

    const Launch& launch() const;
    const Kernel& kernel() const { return *launch().kernel; }
    u64 block() const;
    // Of its block, among those that are resident together.
    u32 place() const;
    u32 warp() const;
    ThreadId thread(u32 lane) const;
    // Lanes that exist and have not exited.
    LaneMask live() const;
    // How many launches and copies the grid's threads have asked for so far.
    u32 children() const;

    // The instruction being executed.
    Pc pc() const;
    StepName step() const;
    // Its line in the user's source; inside a library function, the line of the call.
    const SourceLine& where() const;
    // The innermost instruction on the stack that has such a line.
    Pc user_pc() const;
    // The calls that the active lanes are in, innermost first.
    std::vector<StackFrame> stack() const;
    // Tells apart the instruction and the calls that led to it, far quicker than `stack`. Of a recursion, it heeds only
    // the innermost calls.
    u64 stack_digest() const;

    // How many calls deep the active lanes are.
    u32 depth() const;
    // A register of the innermost frame, laid out as Registers says.
    const std::byte* cells(Slot slot) const;
    // Register `index` of the frame's ptx::Function, zero-extended. Empty if no instruction names it.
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
    const Execution& execution_;
};

}  // namespace warpchalk
