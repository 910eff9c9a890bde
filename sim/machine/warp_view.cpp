#include "sim/machine/warp_view.hpp"

#include "sim/machine/array_addresses.hpp"
#include "sim/machine/regions.hpp"

namespace warpchalk {

const Launch& WarpView::launch() const {
    return execution_.launch();
}
u64 WarpView::block() const {
    return execution_.block().index;
}
u32 WarpView::place() const {
    return execution_.block().place;
}
u32 WarpView::warp() const {
    return execution_.warp().index;
}
ThreadId WarpView::thread(u32 lane) const {
    return launch().thread(block(), warp(), lane);
}
LaneMask WarpView::live() const {
    return execution_.warp().live;
}
u32 WarpView::children() const {
    return static_cast<u32>(execution_.effects().children.size());
}
Pc WarpView::pc() const {
    return execution_.current_op().pc;
}
StepName WarpView::step() const {
    return {launch().index, block(), warp(), execution_.instructions_before_current()};
}
Pc WarpView::user_pc() const {
    return execution_.user_pc(execution_.current_frame(), pc());
}
const SourceLine& WarpView::where() const {
    return kernel().info[user_pc()].where;
}

std::vector<StackFrame> WarpView::stack() const {
    const std::vector<Frame>& frames = execution_.warp().frames;
    const u32 innermost = execution_.current_frame();
    std::vector<StackFrame> stack{{frames[innermost].function, pc(), innermost}};
    for (u32 frame = innermost; frame != 0; frame = frames[frame].caller)
        stack.push_back({frames[frames[frame].caller].function, frames[frame].call_pc, frames[frame].caller});
    return stack;
}

u64 WarpView::stack_digest() const {
    constexpr u32 most_recursive_calls = 4;
    const std::vector<Frame>& frames = execution_.warp().frames;
    Digest digest;
    digest.add(pc());
    u32 recursive = 0;
    for (u32 frame = execution_.current_frame(); frame != 0; frame = frames[frame].caller) {
        const bool recurs = frames[frame].depth >= kernel().functions.size() ||
                            frames[frame].function == frames[frames[frame].caller].function;
        if (!recurs || recursive++ < most_recursive_calls) digest.add(frames[frame].call_pc);
    }
    return digest.value();
}

u32 WarpView::depth() const {
    return execution_.warp().frames[execution_.current_frame()].depth;
}

const std::byte* WarpView::cells(Slot slot) const {
    return execution_.warp().registers_of(execution_.current_frame()).cells<std::byte>(slot);
}

std::optional<u64> WarpView::read_register(const StackFrame& frame, u32 index, u32 lane) const {
    const KernelFunction& function = kernel().functions[frame.function];
    if (index >= function.frame.registers.size() || function.frame.registers[index] == FrameLayout::no_slot)
        return std::nullopt;
    const Slot slot = function.frame.registers[index];
    const Registers registers = execution_.warp().registers_of(frame.frame);
    const ptx::Type type = function.source->registers[index].type;
    if (type == ptx::Type::pred) return has_lane(registers.predicate(slot), lane) ? 1 : 0;
    if (cell_bytes_of(type) == sizeof(u64)) return registers.cells<u64>(slot)[lane];
    return registers.cells<u32>(slot)[lane] & first_lanes(8 * ptx::size_of(type));
}

std::optional<Address> WarpView::local_address(const StackFrame& frame, std::string_view symbol, u32 offset) const {
    const std::vector<LocalArray>& arrays = kernel().local_arrays;
    // The parts of a depot come after the whole of it.
    for (auto id = static_cast<u32>(arrays.size()); id-- > 0;) {
        const LocalArray& array = arrays[id];
        if (array.function != frame.function || array.symbol != symbol || offset - array.offset_in_symbol >= array.size)
            continue;
        return local_address::in_frame(local_address::of(id, array.offset + offset - array.offset_in_symbol),
                                       execution_.warp().frames[frame.frame].local_start);
    }
    return std::nullopt;
}

std::optional<Region> WarpView::region_near(Address address) const {
    return warpchalk::region_near(execution_, address);
}

const Allocation& WarpView::allocation(u32 id) const {
    return execution_.memory().allocations()[id];
}

bool WarpView::read(u32 lane, Address address, std::span<std::byte> bytes) const {
    const std::optional<Region> region = region_near(address);
    if (fault_of(execution_, region, address, 1, AccessKind::load) || !region->holds(address, bytes.size()))
        return false;
    read_region(execution_, *region, lane, address, bytes);
    return true;
}

u64 WarpView::operand_bits(const StackFrame& frame, const ptx::Operand& operand, u32 lane) const {
    if (operand.kind != ptx::Operand::Kind::reg) return operand.bits;
    return read_register(frame, operand.index, lane).value_or(0) ^ (operand.negated ? 1 : 0);
}

}  // namespace warpchalk
