// PTX ISA, half-precision instructions on f16, bf16 and their pairs: add, sub, mul, fma, neg, abs, min, max.
// Not modelled: fma.oob.
#include <cmath>

#include "sim/isa/extreme.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

// Doubles hold every product of two halves exactly.
using HalfMeaning = f64 (*)(f64 a, f64 b, f64 c);

f64 half_add(f64 a, f64 b, f64 /*c*/) {
    return add_rounding_to_odd(a, b);
}
f64 half_sub(f64 a, f64 b, f64 /*c*/) {
    return add_rounding_to_odd(a, -b);
}
f64 half_mul(f64 a, f64 b, f64 /*c*/) {
    return a * b;
}
f64 half_fma(f64 a, f64 b, f64 c) {
    return add_rounding_to_odd(a * b, c);
}
f64 half_neg(f64 a, f64 /*b*/, f64 /*c*/) {
    return -a;
}
f64 half_abs(f64 a, f64 /*b*/, f64 /*c*/) {
    return std::abs(a);
}

struct HalfForm {
    HalfMeaning meaning;
    FloatFormat format;
    bool ftz;
    bool saturate;
    bool relu;
    u32 elements;
};

u32 evaluate_halves(u32 a, u32 b, u32 c, const HalfForm& form) {
    const auto flush = [&](u64 cell) { return form.ftz ? form.format.flush(cell) : cell; };
    u64 cell = 0;
    for (u32 shift = 0; shift < 16 * form.elements; shift += 16) {
        const auto element = [&](u32 source) { return form.format.value(flush(source >> shift)); };
        f64 result = form.meaning(element(a), element(b), element(c));
        if (form.saturate) result = clamp_to_unit(result);
        if (form.relu && result <= 0) result = 0;
        cell |= flush(form.format.round(result)) << shift;
    }
    return static_cast<u32>(cell);
}

Type take_half_type(Decoder& decoder) {
    return take_type_among(decoder, {Type::f16, Type::f16x2, Type::bf16, Type::bf16x2});
}

// add{.rn}{.ftz}{.sat}.type d, a, b;  fma.rn{.ftz}{.sat,.relu}.type d, a, b, c
template <Operation operation, HalfMeaning meaning, u32 sources>
void decode_half(Decoder& decoder) {
    decoder.describe(operation);
    decoder.desc().contractible = !decoder.take("rn") && meaning == half_mul;
    const Type type = take_half_type(decoder);
    const HalfForm form{meaning,
                        FloatFormat::of(type),
                        decoder.take("ftz"),
                        decoder.take("sat"),
                        decoder.take("relu"),
                        ptx::size_of(type) / 2};
    const Handler vector = form.saturate || form.relu ? nullptr : vectorized::floating(operation, type, form.ftz);
    Op& op = emit_uniform(decoder, vector != nullptr ? vector : per_lane<evaluate_halves>, type, sources);
    for (u32 unused = sources; unused < 3; ++unused) op.slots[unused + 1] = op.slots[1];
    op.data = decoder.keep(form);
}

u32 half_extremes(u32 a, u32 b, const Extreme& form) {
    return static_cast<u32>(form.pick(a, b) | form.pick(a >> 16, b >> 16) << 16);
}

// min{.ftz}{.NaN}{.xorsign.abs}.type d, a, b
void decode_half_extreme(Decoder& decoder) {
    const Type type = take_half_type(decoder);
    emit_uniform(decoder, per_lane<half_extremes>, type, 2).data =
        decoder.keep(Extreme::take(decoder, FloatFormat::of(type)));
}

}  // namespace

void define_half(InstructionSet& isa) {
    constexpr auto half = InstructionSet::Types::half;
    isa.add("add", decode_half<Operation::add, half_add, 2>, half);
    isa.add("sub", decode_half<Operation::sub, half_sub, 2>, half);
    isa.add("mul", decode_half<Operation::mul, half_mul, 2>, half);
    isa.add("fma", decode_half<Operation::mad, half_fma, 3>, half);
    isa.add("neg", decode_half<Operation::neg, half_neg, 1>, half);
    isa.add("abs", decode_half<Operation::abs, half_abs, 1>, half);
    isa.add("min", decode_half_extreme, half);
    isa.add("max", decode_half_extreme, half);
}

}  // namespace warpchalk
