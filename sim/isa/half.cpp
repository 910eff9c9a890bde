// PTX ISA, half-precision instructions on f16, bf16 and their pairs: add, sub, mul, fma, neg, abs, min, max.
// Not modelled: fma.oob.
#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

void emit_half(Decoder& decoder, vectorized::ModifiedOperation form, u32 sources) {
    const Type type = take_type_among(decoder, {Type::f16, Type::f16x2, Type::bf16, Type::bf16x2});
    form.elements = ptx::size_of(type) / 2;
    Op& op = emit_uniform(decoder, vectorized::modified(type), type, sources);
    for (u32 unused = sources; unused < 3; ++unused) op.slots[unused + 1] = op.slots[1];
    op.data = decoder.keep(form);
}

// add{.rn}{.ftz}{.sat}.type d, a, b;  fma.rn{.ftz}{.sat,.relu}.type d, a, b, c
template <Operation operation, u32 sources>
void decode_half(Decoder& decoder) {
    decoder.desc().contractible = !decoder.take("rn") && operation == Operation::mul;
    emit_half(decoder,
              {.operation = decoder.describe(operation),
               .ftz = decoder.take("ftz"),
               .saturate = decoder.take("sat"),
               .relu = decoder.take("relu")},
              sources);
}

// min{.ftz}{.NaN}{.xorsign.abs}.type d, a, b
template <Operation operation>
void decode_half_extreme(Decoder& decoder) {
    emit_half(decoder, take_extreme(decoder, operation), 2);
}

}  // namespace

void define_half(InstructionSet& isa) {
    constexpr auto half = InstructionSet::Types::half;
    isa.add("add", decode_half<Operation::add, 2>, half);
    isa.add("sub", decode_half<Operation::sub, 2>, half);
    isa.add("mul", decode_half<Operation::mul, 2>, half);
    isa.add("fma", decode_half<Operation::mad, 3>, half);
    isa.add("neg", decode_half<Operation::neg, 1>, half);
    isa.add("abs", decode_half<Operation::abs, 1>, half);
    isa.add("min", decode_half_extreme<Operation::min>, half);
    isa.add("max", decode_half_extreme<Operation::max>, half);
}

}  // namespace warpchalk
