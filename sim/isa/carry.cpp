// PTX ISA, extended-precision integer arithmetic: add.cc, addc, sub.cc, subc, mad.cc, madc.
#include "sim/isa/carry.hpp"

#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/vector/bit_handlers.hpp"

namespace warpchalk {
namespace {

void decode_with_carry(Decoder& decoder, bool carry_in, bool carry_out) {
    using Kind = CarryForm::Kind;
    using ptx::Type;
    const std::string& opcode = decoder.instruction().opcode;
    const bool multiplies = opcode.starts_with("mad");
    Kind kind = opcode.starts_with("sub") ? Kind::sub : Kind::add;
    if (multiplies) kind = decoder.take_one_of({"lo", "hi"}) == 1U ? Kind::mad_hi : Kind::mad_lo;
    const Type type = take_type_among(decoder, {Type::u32, Type::s32, Type::u64, Type::s64});
    const Handler handler = vectorized::bits(BitOperation::add_with_carry, type);
    emit_uniform(decoder, handler, type, multiplies ? 3 : 2).data =
        decoder.keep(CarryForm{kind, ptx::is_signed(type), carry_in, carry_out, decoder.carry()});
}

// addc{.cc}.type d, a, b;  subc{.cc}.type d, a, b;  madc{.lo,.hi}{.cc}.type d, a, b, c
void decode_carry_in(Decoder& decoder) {
    decode_with_carry(decoder, true, decoder.take("cc"));
}

}  // namespace

void decode_carry_out(Decoder& decoder) {
    decode_with_carry(decoder, false, true);
}

void define_carry(InstructionSet& isa) {
    for (const char* opcode : {"addc", "subc", "madc"}) isa.add(opcode, decode_carry_in);
}

}  // namespace warpchalk
