// PTX ISA, data movement: mov, with packing and unpacking. Not modelled: .b128.
#include "sim/isa/families.hpp"
#include "sim/isa/formats/integer_format.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

void move_predicate(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    registers.set_predicate(op.slots[0], registers.predicate(op.slots[1]) ^ -LaneMask{op.mode}, active);
}

// The whole is in slot 0 and its `Op::mode` parts follow. Op::data is their format.
template <class Whole>
void pack_parts(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    for (const u32 lane : Lanes{active}) {
        u64 whole = 0;
        for (u32 part = 0; part < op.mode; ++part)
            whole |= op.data_as<IntegerFormat>().place(read_lane<u32>(registers, op.slots[part + 1], lane), part);
        write_lane(registers, op.slots[0], lane, static_cast<Whole>(whole));
    }
}

template <class Whole>
void unpack_parts(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    for (const u32 lane : Lanes{active}) {
        const auto whole = read_lane<Whole>(registers, op.slots[0], lane);
        for (u32 part = 0; part < op.mode; ++part)
            write_lane(registers, op.slots[part + 1], lane,
                       static_cast<u32>(op.data_as<IntegerFormat>().element(whole, part)));
    }
}

Type part_type(Decoder& decoder, Type whole, std::size_t count) {
    if ((count != 2 && count != 4) || ptx::size_of(whole) < count) decoder.refuse("its parts do not fit its type");
    const std::size_t bytes = ptx::size_of(whole) / count;
    return bytes == 4 ? Type::b32 : bytes == 2 ? Type::b16 : Type::b8;
}

void decode_parts(Decoder& decoder, Type type, bool packs) {
    const auto& parts = decoder.operand(packs ? 1 : 0).elements;
    decoder.describe(packs ? Operation::pack : Operation::unpack);
    const Type part = part_type(decoder, type, parts.size());
    decltype(Op::slots) slots{packs ? decoder.destination(decoder.operand(0), type)
                                    : decoder.source(decoder.operand(1), type)};
    for (std::size_t index = 0; index < parts.size(); ++index)
        slots[index + 1] = packs ? decoder.source(parts[index], part) : decoder.destination(parts[index], part);

    const bool in_halves = parts.size() == 2 && part != Type::b8;
    if (in_halves && packs) {
        decoder.emit(vectorized::integer(Operation::pack, type), {slots[0], slots[1], slots[2]});
    } else if (in_halves) {
        decoder.emit(vectorized::integer(Operation::unpack, type), {slots[1], slots[2], slots[0]});
    } else {
        const Handler wide = packs ? pack_parts<u64> : unpack_parts<u64>;
        const Handler narrow = packs ? pack_parts<u32> : unpack_parts<u32>;
        Op& op = decoder.emit(ptx::size_of(type) == 8 ? wide : narrow);
        op.slots = slots;
        op.mode = static_cast<u32>(parts.size());
        op.data = decoder.keep(IntegerFormat::of(part));
    }
}

// mov.type d, a;  mov.type d, {a, b, ...};  mov.type {a, b, ...}, d
void decode_mov(Decoder& decoder) {
    decoder.describe(Operation::move);
    const Type type = decoder.take_type();
    decoder.expect_operands(2);
    if (type == Type::b128) decoder.refuse("128-bit registers are not modelled");
    const auto is_vector = [&](std::size_t index) { return decoder.operand(index).kind == ptx::Operand::Kind::vector; };
    if (type == Type::pred) {
        emit_uniform(decoder, move_predicate, type, 1).mode = decoder.operand(1).negated ? 1 : 0;
    } else if (is_vector(0) || is_vector(1)) {
        decode_parts(decoder, type, is_vector(1));
    } else {
        emit_uniform(decoder, vectorized::integer(Operation::move, type), type, 1);
    }
}

}  // namespace

void define_move(InstructionSet& isa) {
    isa.add("mov", decode_mov);
}

}  // namespace warpchalk
