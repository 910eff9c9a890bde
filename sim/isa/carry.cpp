// PTX ISA, extended-precision integer arithmetic: add.cc, addc, sub.cc, subc, mad.cc, madc.
#include "sim/isa/carry.hpp"

#include "sim/isa/families.hpp"
#include "sim/isa/formats/integer_format.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"

namespace warpchalk {
namespace {

struct CarryForm {
    enum class Kind : u8 { add, sub, mad_lo, mad_hi };
    Kind kind;
    IntegerFormat format;
    bool carry_in;
    bool carry_out;
    Slot flag;
};

// As in the hardware, a subtraction adds the complement, so after it the flag is set if there was no borrow.
template <class Cell>
void run_with_carry(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    using Kind = CarryForm::Kind;
    const auto& form = op.data_as<CarryForm>();
    for (const u32 lane : Lanes{active}) {
        Cell a = read_lane<Cell>(registers, op.slots[1], lane);
        Cell b = read_lane<Cell>(registers, op.slots[2], lane);
        if (form.kind == Kind::sub) b = ~b;
        if (form.kind == Kind::mad_lo || form.kind == Kind::mad_hi) {
            a = form.kind == Kind::mad_lo ? a * b : static_cast<Cell>(form.format.high_product(a, b));
            b = read_lane<Cell>(registers, op.slots[3], lane);
        }
        const bool carry = form.carry_in ? read_lane<bool>(registers, form.flag, lane) : form.kind == Kind::sub;
        const u128 sum = u128{a} + b + (carry ? 1 : 0);
        write_lane(registers, op.slots[0], lane, static_cast<Cell>(sum));
        if (form.carry_out) write_lane(registers, form.flag, lane, sum >> form.format.bits != 0);
    }
}

void decode_with_carry(Decoder& decoder, bool carry_in, bool carry_out) {
    using Kind = CarryForm::Kind;
    using ptx::Type;
    const std::string& opcode = decoder.instruction().opcode;
    const bool multiplies = opcode.starts_with("mad");
    Kind kind = opcode.starts_with("sub") ? Kind::sub : Kind::add;
    if (multiplies) kind = decoder.take_one_of({"lo", "hi"}) == 1U ? Kind::mad_hi : Kind::mad_lo;
    const Type type = take_type_among(decoder, {Type::u32, Type::s32, Type::u64, Type::s64});
    const Handler handler = ptx::size_of(type) == 8 ? run_with_carry<u64> : run_with_carry<u32>;
    emit_uniform(decoder, handler, type, multiplies ? 3 : 2).data =
        decoder.keep(CarryForm{kind, IntegerFormat::of(type), carry_in, carry_out, decoder.carry()});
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
