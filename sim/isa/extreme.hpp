// Floating-point min and max with all their modifiers, in any format.
#pragma once

#include <cmath>

#include "sim/decode/decoder.hpp"
#include "sim/isa/float_format.hpp"

namespace warpchalk {

struct Extreme {
    FloatFormat format;
    bool least;
    bool ftz;
    bool keeps_nan;
    bool xor_sign;  // Compares magnitudes, and multiplies the signs.

    // min{.ftz}{.NaN}{.xorsign.abs}
    static Extreme take(Decoder& decoder, FloatFormat format) {
        return {format, decoder.instruction().opcode == "min", decoder.take("ftz"), decoder.take("NaN"),
                decoder.take("xorsign") && decoder.take("abs")};
    }

    u64 pick(u64 a, u64 b) const {
        const u64 sign = xor_sign ? (a ^ b) & format.sign_bit() : 0;
        const f64 x = prepare(a);
        const f64 y = prepare(b);
        if (keeps_nan ? std::isunordered(x, y) : std::isnan(x) && std::isnan(y)) return format.nan();
        const bool x_is_less = x == y ? std::signbit(x) : x < y;
        return sign | format.round(std::isnan(y) || (!std::isnan(x) && x_is_less == least) ? x : y);
    }

private:
    f64 prepare(u64 cell) const {
        const f64 number = format.value(ftz ? format.flush(cell) : cell);
        return xor_sign ? std::abs(number) : number;
    }
};

}  // namespace warpchalk
