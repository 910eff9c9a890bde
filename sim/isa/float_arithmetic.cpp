// PTX ISA, floating-point instructions on f32 and f64: add, sub, mul, fma, mad, div, rcp, sqrt, abs, neg, min, max,
// copysign. A `mul` and an `add` are never fused, although the assembler may do so where they name no rounding.
#include "sim/isa/directed_rounding.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/formats/float_format.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/vector/bit_handlers.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

Op& emit_float(Decoder& decoder, Operation operation, u32 sources, Rounding rounding = Rounding::nearest) {
    const Type type = decoder.take_type();
    const bool ftz = decoder.take("ftz");
    Op& op = emit_uniform(decoder, vectorized::floating(decoder.describe(operation), type, ftz), type, sources);
    apply_rounding(decoder, op, {operation, FloatFormat::of(type), ftz, rounding});
    return op;
}

// add{.rnd}{.ftz}{.sat}.type d, a, b
template <Operation operation, u32 sources>
void decode_rounded(Decoder& decoder) {
    const std::optional<Rounding> rounding = take_rounding(decoder);
    if (operation == Operation::rsqrt && rounding) decoder.refuse("it is always approximate");
    Op& op = emit_float(decoder, operation, sources, rounding.value_or(Rounding::nearest));
    decoder.desc().contractible = operation == Operation::mul && !rounding;
    if (decoder.desc().type == Type::f32 && decoder.take("sat")) apply_saturation(decoder, op);
}

// abs{.ftz}.type d, a
template <Operation operation>
void decode_sign_change(Decoder& decoder) {
    emit_float(decoder, operation, 1);
}

// div{.rnd,.approx,.full}{.ftz}.type d, a, b
void decode_float_div(Decoder& decoder) {
    const auto fast = decoder.take_one_of({"approx", "full"});
    if (!fast) return decode_rounded<Operation::div, 2>(decoder);
    emit_float(decoder, *fast == 0 ? Operation::div_approx : Operation::div_full, 2);
}

// rcp{.rnd,.approx}{.ftz}.type d, a;  likewise sqrt, and rsqrt, which is always approximate.
template <Operation operation>
void decode_root_or_reciprocal(Decoder& decoder) {
    const bool is_double = decoder.desc().type == Type::f64;
    if (decoder.take("approx") && is_double && operation != Operation::sqrt && decoder.take("ftz")) {
        emit_uniform(decoder, vectorized::seed(operation), decoder.take_type(), 1);
    } else {
        decode_rounded<operation, 1>(decoder);
    }
}

// min{.ftz}{.NaN}{.xorsign.abs}.type d, a, b
template <Operation operation>
void decode_float_extreme(Decoder& decoder) {
    const vectorized::ModifiedOperation form = take_extreme(decoder, operation);
    if (!form.keeps_nan && !form.xor_sign) {
        const Type type = decoder.take_type();
        emit_uniform(decoder, vectorized::floating(decoder.describe(operation), type, form.ftz), type, 2);
        return;
    }
    const Type type = take_type_among(decoder, {Type::f32});
    emit_uniform(decoder, vectorized::modified(type), type, 2).data = decoder.keep(form);
}

// copysign.type d, sign, magnitude
void decode_copysign(Decoder& decoder) {
    const Type type = take_type_among(decoder, {Type::f32, Type::f64});
    emit_uniform(decoder, vectorized::bits(BitOperation::copy_sign, type), type, 2);
}

}  // namespace

void define_float_arithmetic(InstructionSet& isa) {
    constexpr auto floating = InstructionSet::Types::floating;
    isa.add("add", decode_rounded<Operation::add, 2>, floating);
    isa.add("sub", decode_rounded<Operation::sub, 2>, floating);
    isa.add("mul", decode_rounded<Operation::mul, 2>, floating);
    isa.add("fma", decode_rounded<Operation::mad, 3>, floating);
    isa.add("mad", decode_rounded<Operation::mad, 3>, floating);
    isa.add("div", decode_float_div, floating);
    isa.add("rcp", decode_root_or_reciprocal<Operation::rcp>, floating);
    isa.add("sqrt", decode_root_or_reciprocal<Operation::sqrt>, floating);
    isa.add("rsqrt", decode_root_or_reciprocal<Operation::rsqrt>, floating);
    isa.add("abs", decode_sign_change<Operation::abs>, floating);
    isa.add("neg", decode_sign_change<Operation::neg>, floating);
    isa.add("min", decode_float_extreme<Operation::min>, floating);
    isa.add("max", decode_float_extreme<Operation::max>, floating);
    isa.add("copysign", decode_copysign, floating);
}

}  // namespace warpchalk
