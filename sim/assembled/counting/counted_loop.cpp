#include "sim/assembled/counting/counted_loop.hpp"

#include <algorithm>

namespace warpchalk::assembled {
namespace {

bool writes_slot(const OpInfo& info, Slot slot) {
    return std::ranges::count(info.writes, slot, &OperandUse::slot) != 0;
}

bool is_wide_type(ptx::Type type) {
    return ptx::size_of(type) == sizeof(u64);
}

bool is_integer_sum(const OpInfo& info) {
    return info.operation == Operation::add && !ptx::is_float(info.type) && info.reads.size() == 2;
}

s64 sign_extended(const EarlierValue& value, Registers registers, u32 lane) {
    const u64 bits = value.in(registers, lane);
    return value.wide ? static_cast<s64>(bits) : static_cast<s32>(bits);
}

}  // namespace

u64 TripCounter::trips_left(Registers registers, u32 lane) const {
    const s64 stride = sign_extended(step, registers, lane);
    if (stride == 0) return 0;
    const u64 now = counter.in(registers, lane);
    const u64 last = bound.in(registers, lane);
    const u64 distance = (stride > 0 ? last - now : now - last) & (counter.wide ? ~u64{0} : ~u32{0});
    const u64 size = stride > 0 ? static_cast<u64>(stride) : 0 - static_cast<u64>(stride);
    // It goes on while `<` holds, which stops at the bound; or while `<` fails, which stops past it.
    const bool stops_past = !tests_equality && counter_is_left != (stride > 0);
    return distance / size + (stops_past || distance % size != 0 ? 1 : 0);
}

std::optional<StraightLoop> StraightLoop::at(const Kernel& kernel, Pc begin, Pc end) {
    const auto jumps_back = [&](const OpInfo& info) { return info.targets.size() == 1 && info.targets[0] == begin; };
    const OpInfo& last = kernel.info[end - 1];
    if (last.targets.size() != 1 || !last.instruction->guard) return std::nullopt;
    if (!jumps_back(last) && (!jumps_back(kernel.info[end]) || kernel.info[end].instruction->guard))
        return std::nullopt;
    return StraightLoop(kernel, begin, end);
}

bool StraightLoop::is_written(Slot slot, Pc from) const {
    return std::any_of(kernel_->info.begin() + from, kernel_->info.begin() + end_,
                       [&](const OpInfo& info) { return writes_slot(info, slot); });
}

std::optional<Pc> StraightLoop::only_writer(Slot slot) const {
    Pc pc = begin_;
    while (pc < end_ && !writes_slot(kernel_->info[pc], slot)) ++pc;
    if (pc == end_ || is_written(slot, pc + 1) || kernel_->info[pc].instruction->guard) return std::nullopt;
    return pc;
}

// Of `x += step`, and of `y = x + step; x = y`.
std::optional<EarlierValue> StraightLoop::step_of(Slot slot) const {
    std::optional<Pc> writer = only_writer(slot);
    if (writer && kernel_->info[*writer].operation == Operation::move)
        writer = only_writer(kernel_->info[*writer].reads[0]);
    if (!writer || !is_integer_sum(kernel_->info[*writer])) return std::nullopt;
    const OpInfo& sum = kernel_->info[*writer];
    for (const std::size_t side : {0U, 1U})
        if (sum.reads[side].slot == slot && is_invariant(sum.reads[1 - side]))
            return EarlierValue{.slot = sum.reads[1 - side], .wide = is_wide_type(sum.type)};
    return std::nullopt;
}

std::optional<EarlierValue> StraightLoop::value_at(Pc pc, Slot slot, bool wide) const {
    if (!is_written(slot, pc)) return EarlierValue{.slot = slot, .wide = wide};
    const std::optional<EarlierValue> step = step_of(slot);
    if (!step || step->wide != wide) return std::nullopt;
    return EarlierValue{slot, step->slot, wide};
}

std::optional<TripCounter> StraightLoop::trip_counter() const {
    const std::optional<Pc> tested_at = only_writer(kernel_->ops[latch()].guard_slot());
    if (!tested_at) return std::nullopt;
    const OpInfo& test = kernel_->info[*tested_at];
    if (!test.does({Operation::equal, Operation::less}) || ptx::is_float(test.source_type) ||
        ptx::size_of(test.source_type) < 4)
        return std::nullopt;
    const std::size_t side = is_invariant(test.reads[0]) ? 1 : 0;
    const bool wide = is_wide_type(test.source_type);
    const std::optional<EarlierValue> counter = value_at(*tested_at, test.reads[side], wide);
    if (!counter || !is_invariant(test.reads[1 - side])) return std::nullopt;

    // What is tested may be the counter in another width, or with something added.
    constexpr u32 longest_chain = 4;
    Slot source = counter->slot;
    for (u32 link = 0; link < longest_chain; ++link) {
        if (const std::optional<EarlierValue> step = step_of(source))
            return TripCounter{*counter,
                               {.slot = test.reads[1 - side], .wide = wide},
                               *step,
                               test.operation == Operation::equal,
                               side == 0};
        const std::optional<Pc> writer = only_writer(source);
        if (!writer) break;
        const OpInfo& made = kernel_->info[*writer];
        if (is_integer_sum(made) && (is_invariant(made.reads[0]) || is_invariant(made.reads[1]))) {
            source = made.reads[is_invariant(made.reads[0]) ? 1 : 0];
        } else if (made.does({Operation::move, Operation::convert}) && !ptx::is_float(made.source_type)) {
            source = made.reads[0];
        } else {
            break;
        }
    }
    return std::nullopt;
}

}  // namespace warpchalk::assembled
