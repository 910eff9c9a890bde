// PTX ISA, approximate functions: ex2, lg2, sin, cos, tanh. The last bits of tanh, and of ex2 on halves, may differ
// from the hardware's. They are series, since the C library's results vary by machine.
#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/vector/any_format.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

// tanh.approx{.ftz}.type d, a
template <bool is_tanh>
void decode_approximation(Decoder& decoder) {
    decoder.take("approx");
    const Type type = take_type_among(decoder, {Type::f32, Type::f16, Type::f16x2, Type::bf16, Type::bf16x2});
    emit_uniform(decoder, vectorized::approximation(), type, 1).data =
        decoder.keep(Approximation{is_tanh, decoder.take("ftz"), NumberFormat::of(type)});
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
    isa.add("ex2", decode_approximation<false>, InstructionSet::Types::half);
    isa.add("lg2", decode_single_special<vectorized::Special::logarithm>);
    isa.add("sin", decode_single_special<vectorized::Special::sine>);
    isa.add("cos", decode_single_special<vectorized::Special::cosine>);
    isa.add("tanh", decode_approximation<true>);
}

}  // namespace warpchalk
