// PTX ISA, approximate functions: ex2, lg2, sin, cos, tanh. The last bits of tanh, and of ex2 on halves, may differ
// from the hardware's. They are series here, since the C library's results vary by machine.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/isa/families.hpp"
#include "sim/isa/float_format.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

// e^x - 1, for |x| up to 1.
f64 small_expm1(f64 x) {
    f64 sum = 0;
#pragma GCC unroll 13
    for (int n = 13; n > 0; --n) sum = (sum + 1) * (x * (1.0 / n));
    return sum;
}

f64 power_of_two(f64 x) {
    if (std::isnan(x)) return x;
    x = std::clamp(x, -200.0, 200.0);
    const int whole = static_cast<int>(x);
    return std::ldexp(1 + small_expm1((x - whole) * std::numbers::ln2), whole);
}

f64 hyperbolic_tangent(f64 x) {
    const f64 twice = 2 * std::abs(x);
    const f64 grown = twice < 1 ? small_expm1(twice) : power_of_two(twice * std::numbers::log2e) - 1;
    return std::copysign(grown / (grown + 2), x);
}

struct Approximation {
    f64 (*function)(f64);
    FloatFormat format;
    u32 elements;
    bool ftz;
};

u32 approximate(u32 a, const Approximation& form) {
    const auto flush = [&](u64 cell) { return form.ftz ? form.format.flush(cell) : cell; };
    u64 result = 0;
    for (u32 index = 0; index < form.elements; ++index) {
        const u32 shift = index * form.format.bits();
        result |= flush(form.format.round(form.function(form.format.value(flush(a >> shift))))) << shift;
    }
    return static_cast<u32>(result);
}

// sin.approx{.ftz}.type d, a
template <f64 (*function)(f64)>
void decode_approximation(Decoder& decoder) {
    decoder.take("approx");
    const Type type = take_type_among(decoder, {Type::f32, Type::f16, Type::f16x2, Type::bf16, Type::bf16x2});
    const FloatFormat format = FloatFormat::of(type);
    emit_uniform(decoder, per_lane<approximate>, type, 1).data =
        decoder.keep(Approximation{function, format, 8 * ptx::size_of(type) / format.bits(), decoder.take("ftz")});
}

template <vectorized::Special function>
void decode_single_special(Decoder& decoder) {
    decoder.take("approx");
    emit_uniform(decoder, vectorized::special_function(function, decoder.take("ftz")),
                 take_type_among(decoder, {Type::f32}), 1);
}

void decode_single_ex2(Decoder& decoder) {
    decoder.take("approx");
    const Type type = decoder.take_type();
    emit_uniform(decoder, vectorized::floating(Operation::ex2, type, decoder.take("ftz")), type, 1);
}

}  // namespace

void define_transcendental(InstructionSet& isa) {
    isa.add("ex2", decode_single_ex2, InstructionSet::Types::floating);
    isa.add("ex2", decode_approximation<power_of_two>, InstructionSet::Types::half);
    isa.add("lg2", decode_single_special<vectorized::Special::logarithm>);
    isa.add("sin", decode_single_special<vectorized::Special::sine>);
    isa.add("cos", decode_single_special<vectorized::Special::cosine>);
    isa.add("tanh", decode_approximation<hyperbolic_tangent>);
}

}  // namespace warpchalk
