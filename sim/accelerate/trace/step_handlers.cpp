// Vector code for the steps that only traces have.
#include "sim/accelerate/trace/trace_execution.hpp"
#include "sim/isa/vector/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/accelerate/trace/step_handlers.cpp"
#include <hwy/foreach_target.h>

#include "sim/isa/vector/lane_bytes.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

const TraceExecution& played(const Execution& execution) {
    return static_cast<const TraceExecution&>(execution);
}

template <AccessKind kind>
std::byte* admit_known(const Op& op, const std::byte* values, Execution& execution) {
    const TraceBase& base = played(execution).bases[op.slots[1]];
    const u64 offset = played(execution).current->offset + base.delta;
    const WarpAccess& shape = op.data_as<AccessPattern>().access;
    if (const u32 listeners = kind == AccessKind::load ? base.load_listeners : base.store_listeners; listeners != 0) {
        WarpAccess access = shape;
        access.region = *base.region;
        access.first = base.region->begin + offset;
        access.values = values;
        execution.notify_access(op, listeners, access);
    }
    if (kind == AccessKind::store && base.paged != nullptr)
        base.paged->for_writing(offset + static_cast<u64>(shape.lowest), shape.span);
    return base.bytes + offset;
}

HWY_FLATTEN void load_known_word(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    read_words(op.data_as<AccessPattern>(), admit_known<AccessKind::load>(op, nullptr, execution), active,
               registers.cells<u32>(op.slots[0]));
}

HWY_FLATTEN void store_known_word(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const u32* in = registers.cells<u32>(op.slots[0]);
    write_words(op.data_as<AccessPattern>(),
                admit_known<AccessKind::store>(op, reinterpret_cast<const std::byte*>(in), execution), active, in);
}

void load_known(const Op& op, Registers registers, LaneMask /*active*/, Execution& execution) {
    read_any(execution.kernel().ops[op.pc].data_as<Transfer>(), op.data_as<AccessPattern>(),
             admit_known<AccessKind::load>(op, nullptr, execution), registers);
}

void store_known(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    alignas(64) LaneValues values;
    pack_cells(execution.kernel().ops[op.pc].data_as<Transfer>().cells, registers, active, values.data());
    write_any(op.data_as<AccessPattern>(), admit_known<AccessKind::store>(op, values.data(), execution), values);
}

template <class Cell>
HWY_FLATTEN void move_with_delta(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const TagOf<Cell> d;
    const auto delta = hn::Set(d, static_cast<Cell>(played(execution).terms[op.mode]));
    const Cell* in = registers.cells<Cell>(op.slots[1]);
    store_active(d, registers.cells<Cell>(op.slots[0]), active, [&](std::size_t group, std::size_t cell) HWY_ATTR {
        return hn::Add(hn::Load(d, in + group + cell), delta);
    });
}

Handler known_handler(const Transfer& transfer, const AccessPattern& pattern) {
    if (pattern.access.kind != AccessKind::load) return moves_one_word(transfer) ? store_known_word : store_known;
    return moves_one_word(transfer) ? load_known_word : load_known;
}

Handler delta_handler(bool wide) {
    return wide ? move_with_delta<u64> : move_with_delta<u32>;
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(known_handler);
HWY_EXPORT(delta_handler);

Handler known_transfer(const Transfer& transfer, const AccessPattern& pattern) {
    return HWY_DYNAMIC_DISPATCH(known_handler)(transfer, pattern);
}

Handler affine_move(bool wide) {
    return HWY_DYNAMIC_DISPATCH(delta_handler)(wide);
}

}  // namespace warpchalk
#endif
