// Vector code for the instructions on bits, on parts of a word, and on numbers of several words.
#pragma once

#include <array>
#include <optional>

#include "sim/isa/formats/integer_format.hpp"
#include "sim/machine/op.hpp"

namespace warpchalk {

// A comment names the Op's data.
enum class BitOperation : u8 {
    count_ones,
    count_leading_zeros,
    find_leading_bit,  // BitSearch
    reverse,
    extract_field,
    insert_field,
    copy_sign,
    add_with_carry,  // CarryForm
    // These have only 32 bits.
    permute_bytes,  // PermuteMode
    look_up_table,
    funnel_shift,  // FunnelShift
    dot_product,   // DotProduct
    low_mad_24,
    add_difference,
};

struct BitSearch {
    bool is_signed;
    bool as_shift_amount;
};

struct CarryForm {
    enum class Kind : u8 { add, sub, mad_lo, mad_hi };
    Kind kind;
    bool is_signed;
    bool carry_in;
    bool carry_out;
    Slot flag;
};

// The selectors that two bits choose among, if it has a mode.
using PermuteMode = std::optional<std::array<u16, 4>>;

struct FunnelShift {
    bool left;
    bool clamp;
};

struct DotProduct {
    IntegerFormat a;
    IntegerFormat b;
    u32 first_of_b;
};

namespace vectorized {
// `type` is that of the first source. Slots are in the order of the operands.
Handler bits(BitOperation operation, ptx::Type type);
}  // namespace vectorized

}  // namespace warpchalk
