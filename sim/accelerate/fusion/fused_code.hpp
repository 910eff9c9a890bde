// Machine code for runs of instructions that only compute, on 32-bit cells and predicates. All that it takes from the
// PTX is which of these operations each is, and the slots that the decoder gave it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/machine/op.hpp"

namespace warpchalk {

// clang-format off
enum class Fusable : u8 {
    move, add, sub, mul, mad, bit_and, bit_or, bit_xor, shl, min_signed, max_signed, min_unsigned, max_unsigned,
    to_float, float_add, float_sub, float_mul, float_fma,
    // These set a predicate, which Op::mode inverts.
    equal, less_signed, less_unsigned, float_equal, float_less, float_at_most,
    // Bit n of Op::mode inverts source n.
    both, either, just_one,
};
// clang-format on

constexpr bool is_comparison(Fusable operation) {
    return operation >= Fusable::equal && operation < Fusable::both;
}

struct FusedInstruction {
    Fusable operation = Fusable::move;
    const Op* op = nullptr;
};

using FusedRun = std::vector<FusedInstruction>;

// Each waits in a processor register of its own for the end of its run.
inline constexpr u32 most_fused_comparisons = 4;

struct FusedCode {
    std::vector<Handler> handlers;  // By run; empty if there is no room for code.
    std::shared_ptr<const void> owner;
};

// `word_lanes` is 16 for AVX-512, and 8 for AVX2.
FusedCode generate_fused_code(std::span<const FusedRun> runs, u32 word_lanes);

}  // namespace warpchalk
