// Turns the meaning of an instruction, written as a plain function of one lane's values, into a Handler.
#pragma once

#include <type_traits>
#include <utility>

#include "sim/machine/op.hpp"

namespace warpchalk {

template <class T>
T read_lane(Registers registers, Slot slot, u32 lane) {
    if constexpr (std::is_same_v<T, bool>) {
        return has_lane(registers.predicate(slot), lane);
    } else if constexpr (sizeof(T) < 4) {
        return static_cast<T>(registers.cells<u32>(slot)[lane]);
    } else {
        return registers.cells<T>(slot)[lane];
    }
}

template <class T>
void write_lane(Registers registers, Slot slot, u32 lane, T value) {
    if constexpr (std::is_same_v<T, bool>) {
        registers.set_predicate(slot, value ? ~LaneMask{0} : 0, lane_bit(lane));
    } else if constexpr (sizeof(T) < 4) {
        registers.cells<s32>(slot)[lane] = value;
    } else {
        registers.cells<T>(slot)[lane] = value;
    }
}

namespace detail {

template <auto meaning, class Signature = decltype(+meaning)>
struct PerLane;

template <auto meaning, class Result, class... Sources>
struct PerLane<meaning, Result (*)(Sources...)> {
    // A reference parameter, which comes last, is the Op's data and has no slot.
    template <class T>
    static T argument(const Op& op, Registers registers, std::size_t index, u32 lane) {
        if constexpr (std::is_reference_v<T>) {
            return op.data_as<std::remove_cvref_t<T>>();
        } else {
            return read_lane<T>(registers, op.slots[index + 1], lane);
        }
    }

    template <std::size_t... index>
    static Result evaluate(const Op& op, Registers registers, u32 lane, std::index_sequence<index...> /*indices*/) {
        return meaning(argument<Sources>(op, registers, index, lane)...);
    }

    static void run(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
        for (const u32 lane : Lanes{active})
            write_lane(registers, op.slots[0], lane,
                       evaluate(op, registers, lane, std::index_sequence_for<Sources...>{}));
    }
};

}  // namespace detail

// The result goes to slot 0 and the parameters come from the slots after it. A `bool` is a predicate. A last parameter
// of reference type is Op::data: modifiers travel there, so that they do not multiply the handlers.
template <auto meaning>
inline constexpr Handler per_lane = detail::PerLane<meaning>::run;

}  // namespace warpchalk
