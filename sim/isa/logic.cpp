// PTX ISA, logic and shifts: and, or, xor, not, cnot, lop3, shl, shr, shf. Not modelled: lop3 with a predicate result.
#include <functional>

#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/vector/bit_handlers.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

// Bit n of Op::mode inverts source n.
template <class Combine>
void combine_predicates(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const LaneMask a = registers.predicate(op.slots[1]) ^ -LaneMask{op.mode & 1};
    const LaneMask b = registers.predicate(op.slots[2]) ^ -LaneMask{op.mode >> 1};
    registers.set_predicate(op.slots[0], Combine{}(a, b), active);
}

// and.type d, a, b
template <Operation operation, class Combine>
void decode_bitwise(Decoder& decoder) {
    decoder.describe(operation);
    const Type type = decoder.take_type();
    const Handler handler = type == Type::pred ? combine_predicates<Combine> : vectorized::integer(operation, type);
    Op& op = emit_uniform(decoder, handler, type, 2);
    op.mode = (decoder.operand(1).negated ? 1 : 0) | (decoder.operand(2).negated ? 2 : 0);
}

// not.type d, a
void decode_not(Decoder& decoder) {
    decoder.describe(Operation::bit_not);
    const Type type = decoder.take_type();
    if (type != Type::pred) {
        emit_uniform(decoder, vectorized::integer(Operation::bit_not, type), type, 1);
        return;
    }
    Op& op = emit_uniform(decoder, combine_predicates<std::bit_and<>>, type, 1);
    op.slots[2] = op.slots[1];
    op.mode = decoder.operand(1).negated ? 0 : 3;
}

template <class T>
T logical_not(T a) {
    return a == 0 ? 1 : 0;
}

// cnot.type d, a
void decode_cnot(Decoder& decoder) {
    const Type type = take_type_among(decoder, {Type::b16, Type::b32, Type::b64});
    const Handler narrow = type == Type::b16 ? per_lane<logical_not<u16>> : per_lane<logical_not<u32>>;
    emit_uniform(decoder, type == Type::b64 ? per_lane<logical_not<u64>> : narrow, type, 1);
}

// lop3.b32 d, a, b, c, table
void decode_lop3(Decoder& decoder) {
    const Type type = take_type_among(decoder, {Type::b32});
    emit_typed(decoder, vectorized::bits(BitOperation::look_up_table, type), {type, type, type, type, type});
}

// shl.type d, a, amount
void decode_shl(Decoder& decoder) {
    const Type type = decoder.take_type();
    const ptx::Operand& amount = decoder.operand(2);
    if (amount.kind == ptx::Operand::Kind::integer && amount.bits < 8 * ptx::size_of(type)) {
        emit_uniform(decoder, vectorized::integer(decoder.describe(Operation::shl_within_width), type), type, 2);
    } else {
        emit_typed(decoder, vectorized::integer(decoder.describe(Operation::shl), type), {type, type, Type::u32});
    }
}

// shr.type d, a, amount
void decode_shr(Decoder& decoder) {
    const Type type = decoder.take_type();
    emit_typed(decoder, vectorized::integer(decoder.describe(Operation::shr), type), {type, type, Type::u32});
}

// shf{.l,.r}{.wrap,.clamp}.b32 d, low, high, amount
void decode_shf(Decoder& decoder) {
    const FunnelShift form{decoder.take_one_of({"l", "r"}) == 0U, decoder.take_one_of({"wrap", "clamp"}) == 1U};
    const Type type = take_type_among(decoder, {Type::b32});
    emit_uniform(decoder, vectorized::bits(BitOperation::funnel_shift, type), type, 3).data = decoder.keep(form);
}

}  // namespace

void define_logic(InstructionSet& isa) {
    isa.add("and", decode_bitwise<Operation::bit_and, std::bit_and<>>);
    isa.add("or", decode_bitwise<Operation::bit_or, std::bit_or<>>);
    isa.add("xor", decode_bitwise<Operation::bit_xor, std::bit_xor<>>);
    isa.add("not", decode_not);
    isa.add("cnot", decode_cnot);
    isa.add("lop3", decode_lop3);
    isa.add("shl", decode_shl);
    isa.add("shr", decode_shr);
    isa.add("shf", decode_shf);
}

}  // namespace warpchalk
