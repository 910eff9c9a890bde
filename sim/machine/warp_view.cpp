#include "sim/machine/warp_view.hpp"

#include "sim/machine/array_addresses.hpp"
#include "sim/machine/regions.hpp"

namespace warpchalk {

const Execution& WarpView::execution() const {
    return static_cast<const Execution&>(at_);
}
ThreadId WarpView::thread(u32 lane) const {
    return launch().thread(block(), warp(), lane);
}
u32 WarpView::children() const {
    return static_cast<u32>(execution().effects().children.size());
}
Pc WarpView::user_pc() const {
    return execution().user_pc(execution().current_frame(), pc());
}
const SourceLine& WarpView::where() const {
    return kernel().info[user_pc()].where;
}

std::vector<StackFrame> WarpView::stack() const {
    const std::vector<Frame>& frames = execution().warp().frames;
    std::vector<StackFrame> stack{innermost()};
    for (u32 frame = stack[0].frame; frame != 0; frame = frames[frame].caller)
        stack.push_back({frames[frames[frame].caller].function, frames[frame].call_pc, frames[frame].caller});
    return stack;
}

u64 WarpView::stack_digest() const {
    constexpr u32 most_recursive_calls = 4;
    const std::vector<Frame>& frames = execution().warp().frames;
    Digest digest;
    digest.add(pc());
    u32 recursive = 0;
    for (u32 frame = execution().current_frame(); frame != 0; frame = frames[frame].caller) {
        const bool recurs = frames[frame].depth >= kernel().functions.size() ||
                            frames[frame].function == frames[frames[frame].caller].function;
        if (!recurs || recursive++ < most_recursive_calls) digest.add(frames[frame].call_pc);
    }
    return digest.value();
}

u32 WarpView::depth() const {
    return execution().warp().frames[execution().current_frame()].depth;
}

std::optional<LaneCells> WarpView::register_cells(const StackFrame& frame, u32 index) const {
    const KernelFunction& function = kernel().functions[frame.function];
    if (index >= function.frame.registers.size() || function.frame.registers[index] == FrameLayout::no_slot)
        return std::nullopt;
    const Registers registers = execution().warp().registers_of(frame.frame);
    return LaneCells(registers.cells<std::byte>(function.frame.registers[index]),
                     function.source->registers[index].type);
}

std::optional<u64> WarpView::read_register(const StackFrame& frame, u32 index, u32 lane) const {
    const std::optional<LaneCells> cells = register_cells(frame, index);
    return cells ? std::optional((*cells)[lane]) : std::nullopt;
}

std::optional<Address> WarpView::local_address(const StackFrame& frame, std::string_view symbol, u32 offset) const {
    const std::vector<LocalArray>& arrays = kernel().local_arrays;
    // The parts of a depot come after the whole of it.
    for (auto id = static_cast<u32>(arrays.size()); id-- > 0;) {
        const LocalArray& array = arrays[id];
        if (array.function != frame.function || array.symbol != symbol || offset - array.offset_in_symbol >= array.size)
            continue;
        return local_address::in_frame(local_address::of(id, array.offset + offset - array.offset_in_symbol),
                                       execution().warp().frames[frame.frame].local_start);
    }
    return std::nullopt;
}

std::optional<Region> WarpView::region_near(Address address) const {
    return warpchalk::region_near(execution(), address);
}

const Allocation& WarpView::allocation(u32 id) const {
    return execution().memory().allocations()[id];
}

bool WarpView::read(u32 lane, Address address, std::span<std::byte> bytes) const {
    const std::optional<Region> region = region_near(address);
    if (fault_of(execution(), region, address, 1, AccessKind::load) || !region->holds(address, bytes.size()))
        return false;
    read_region(execution(), *region, lane, address, bytes);
    return true;
}

u64 WarpView::operand_bits(const StackFrame& frame, const ptx::Operand& operand, u32 lane) const {
    if (operand.kind != ptx::Operand::Kind::reg) return operand.bits;
    return read_register(frame, operand.index, lane).value_or(0) ^ (operand.negated ? 1 : 0);
}

}  // namespace warpchalk
