// Instructions that can share one piece of machine code. All that it takes from the PTX is which of these operations
// each is, and the slots that the decoder gave it.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/machine/access_pattern.hpp"
#include "sim/machine/kernel.hpp"

namespace warpchalk {

// clang-format off
enum class Fusable : u8 {
    move, add, sub, mul, mad, neg, abs, bit_and, bit_or, bit_xor, bit_not, shl, shr_signed, shr_unsigned,
    min_signed, max_signed, min_unsigned, max_unsigned, mul_hi_signed, mul_hi_unsigned, funnel_left, funnel_right,
    byte_signed, byte_unsigned, short_signed, short_unsigned, select, copy_sign,
    to_float, unsigned_to_float, to_nearest_integer, to_integer,
    // These make an f32 from others, and which NaN they are given makes no difference.
    float_add, float_sub, float_mul, float_fma, float_div, float_rcp, float_sqrt, float_min, float_max, float_saturate,
    float_nearest, float_floor, float_ceil, float_trunc, float_neg, float_abs,
    // These make 32 bits from 64.
    low_word, high_word, double_to_float, double_to_nearest_integer, double_to_integer,
    // These make 64 bits from 32.
    widen_signed, widen_unsigned, mul_wide_signed, mul_wide_unsigned, pack, integer_to_double, float_to_double,
    // These work on 64 bits. A shift is by 32, unless it is within the width.
    wide_move, wide_add, wide_sub, wide_mul, wide_mad, wide_and, wide_or, wide_xor, wide_not, wide_select,
    wide_shl_within_width, wide_shl, wide_shr_signed, wide_shr_unsigned,
    double_add, double_sub, double_mul, double_fma, double_div, double_rcp, double_sqrt, double_neg, double_abs,
    // Only traces have these. `mode` numbers the term that is added, to a value or to the access's offset.
    add_term, wide_add_term, load, wide_load, store, wide_store,
    // These set a predicate, which `mode` inverts.
    short_equal, equal, less_signed, less_unsigned, float_equal, float_less, float_at_most,
    wide_equal, wide_less_signed, wide_less_unsigned, double_equal, double_less, double_at_most,
    // Bit n of `mode` inverts source n.
    both, either, just_one,
    // The run fails unless the predicate in slot 1 holds in just the lanes of `mode`.
    check,
};
// clang-format on

constexpr bool is_comparison(Fusable operation) {
    return operation >= Fusable::short_equal && operation < Fusable::both;
}
constexpr bool is_select(Fusable operation) {
    return operation == Fusable::select || operation == Fusable::wide_select;
}
constexpr bool is_store(Fusable operation) {
    return operation == Fusable::store || operation == Fusable::wide_store;
}
// Its result is cells, and no predicate.
constexpr bool makes_cells(Fusable operation) {
    return operation < Fusable::store;
}

// A letter for the cells of each source: n for 32 bits, and w for 64.
std::string_view source_widths(Fusable operation);

struct FusedInstruction {
    Fusable operation = Fusable::move;
    bool kept = true;             // If not, nothing reads its cells after the run.
    std::array<Slot, 4> slots{};  // The result comes first.
    u32 mode = 0;
    // Of an access: its lanes' addresses, the number of its offset, and where its cell lies in each lane's bytes.
    const AccessPattern* pattern = nullptr;
    u32 offset = 0;
    u32 skip = 0;

    // The cells that it reads.
    std::span<const Slot> sources() const;
    auto operator<=>(const FusedInstruction&) const = default;
};

struct FusedRun {
    std::vector<FusedInstruction> instructions;
    std::optional<LaneMask> lanes;  // If they are known beforehand, as they must be for accesses.

    bool has_room_for(const FusedInstruction& next) const;
    auto operator<=>(const FusedRun&) const = default;
};

// Knows an instruction by the handler that its family chose, so any form that needs more than that stays as it is.
class FusableForms {
public:
    FusableForms();

    // `run` is the Op's handler, with or without its guard. Empty if it cannot be fused. An unpack makes two.
    std::vector<FusedInstruction> of(const Op& op, Handler run) const;
    std::vector<FusedInstruction> of(const Op& op, Handler run, const OpInfo& info) const;

private:
    std::map<Handler, Fusable> by_handler_;
};

// False without AVX2, or on a machine with warps of 64.
bool can_fuse(const Kernel& kernel);

}  // namespace warpchalk
