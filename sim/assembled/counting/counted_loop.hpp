// A loop of PTX with no branch inside it, and what can be told from its registers at the end of a trip.
#pragma once

#include <optional>

#include "sim/machine/kernel.hpp"

namespace warpchalk::assembled {

// A register as some instruction of the loop read it.
struct EarlierValue {
    Slot slot = 0;
    std::optional<Slot> added_since;
    bool wide = false;

    u64 in(Registers registers, u32 lane) const {
        const auto cell = [&](Slot at) {
            return wide ? registers.cells<u64>(at)[lane] : registers.cells<u32>(at)[lane];
        };
        const u64 value = cell(slot) - (added_since ? cell(*added_since) : 0);
        return wide ? value : static_cast<u32>(value);
    }
};

// The loop ends by comparing a counter with a bound.
struct TripCounter {
    EarlierValue counter;
    EarlierValue bound;
    EarlierValue step;
    bool tests_equality = false;
    bool counter_is_left = false;  // Of `<`, in the test or in its opposite.

    // For a lane that goes round again.
    u64 trips_left(Registers registers, u32 lane) const;
};

class StraightLoop {
public:
    // Empty unless [begin, end) is all of a loop, but perhaps for a jump back that follows it.
    static std::optional<StraightLoop> at(const Kernel& kernel, Pc begin, Pc end);

    Pc latch() const { return end_ - 1; }
    bool repeats_if_taken() const { return kernel_->info[latch()].targets[0] == begin_; }
    bool is_written(Slot slot, Pc from) const;
    bool is_invariant(Slot slot) const { return !is_written(slot, begin_); }
    std::optional<EarlierValue> value_at(Pc pc, Slot slot, bool wide) const;
    std::optional<TripCounter> trip_counter() const;

private:
    StraightLoop(const Kernel& kernel, Pc begin, Pc end) : kernel_(&kernel), begin_(begin), end_(end) {}

    std::optional<Pc> only_writer(Slot slot) const;
    std::optional<EarlierValue> step_of(Slot slot) const;

    const Kernel* kernel_;
    Pc begin_;
    Pc end_;
};

}  // namespace warpchalk::assembled
