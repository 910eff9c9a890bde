// Arithmetic that rounds towards zero, down or up: by the processor where it can, and else in integers, since
// WebAssembly rounds only to the nearest.
#pragma once

#include <array>
#include <optional>

#include "sim/decode/decoder.hpp"
#include "sim/isa/formats/float_format.hpp"

namespace warpchalk {

struct DirectedArithmetic {
    Operation operation = Operation::add;  // add, sub, mul, mad, div, rcp or sqrt
    FloatFormat format;
    bool ftz = false;
    Rounding rounding = Rounding::zero;

    // Empty if a source or the exact result is infinite or not a number, which no direction changes.
    std::optional<u64> in_software(const std::array<u64, 3>& cells) const;
};

// Has `op`, whose handler rounds as the processor is set to, round as `arithmetic` says.
void apply_rounding(Decoder& decoder, Op& op, const DirectedArithmetic& arithmetic);

}  // namespace warpchalk
