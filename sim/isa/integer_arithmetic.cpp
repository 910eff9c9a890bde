// PTX ISA, integer arithmetic: add, sub, mul, mad, mul24, mad24, sad, div, rem, abs, neg, min, max, dp4a, dp2a.
#include "sim/isa/carry.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/formats/integer_format.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/vector/bit_handlers.hpp"
#include "sim/machine/execution.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

// The meaning of a form that has no vector code, on numbers that cannot overflow.
using ExactMeaning = s128 (*)(s128 a, s128 b, s128 c, IntegerFormat format);

struct ExactForm {
    ExactMeaning meaning;
    IntegerFormat format;
    u32 elements = 1;  // 2 for the 16x2 types.
    bool saturate = false;
    bool relu = false;
};

template <class Cell>
Cell evaluate_exactly(Cell a, Cell b, Cell c, const ExactForm& form) {
    const IntegerFormat format = form.format;
    u64 cell = 0;
    for (u32 index = 0; index < form.elements; ++index) {
        const auto element = [&](Cell source) { return format.value(source >> (format.bits * index)); };
        s128 result = form.meaning(element(a), element(b), element(c), format);
        if (form.saturate) result = format.clamp(result);
        if (form.relu) result = std::max<s128>(result, 0);
        cell |= format.place(result, index);
    }
    return static_cast<Cell>(cell);
}

namespace exact {

s128 add(s128 a, s128 b, s128 /*c*/, IntegerFormat /*format*/) {
    return a + b;
}
s128 sub(s128 a, s128 b, s128 /*c*/, IntegerFormat /*format*/) {
    return a - b;
}
s128 abs(s128 a, s128 /*b*/, s128 /*c*/, IntegerFormat /*format*/) {
    return a < 0 ? -a : a;
}
s128 min(s128 a, s128 b, s128 /*c*/, IntegerFormat /*format*/) {
    return std::min(a, b);
}
s128 max(s128 a, s128 b, s128 /*c*/, IntegerFormat /*format*/) {
    return std::max(a, b);
}
s128 sad(s128 a, s128 b, s128 c, IntegerFormat /*format*/) {
    return c + (a < b ? b - a : a - b);
}
// The manual leaves division by zero open. An H100 gives all ones.
s128 div(s128 a, s128 b, s128 /*c*/, IntegerFormat /*format*/) {
    return b == 0 ? -1 : a / b;
}
s128 rem(s128 a, s128 b, s128 /*c*/, IntegerFormat /*format*/) {
    return b == 0 ? -1 : a % b;
}

s128 mad_hi(s128 a, s128 b, s128 c, IntegerFormat format) {
    return format.value(format.high_product(static_cast<u64>(a), static_cast<u64>(b))) + c;
}

template <u32 dropped_bits>
s128 mad24(s128 a, s128 b, s128 c, IntegerFormat format) {
    const IntegerFormat narrow{24, format.is_signed};
    const s128 product = narrow.value(static_cast<u64>(a)) * narrow.value(static_cast<u64>(b));
    return format.value(static_cast<u64>(product >> dropped_bits)) + c;
}

}  // namespace exact

Type take_integer_type(Decoder& decoder) {
    return take_type_among(
        decoder, {Type::u16, Type::u32, Type::u64, Type::s16, Type::s32, Type::s64, Type::u16x2, Type::s16x2});
}

bool is_integer_pair(Type type) {
    return type == Type::u16x2 || type == Type::s16x2;
}

// Sources that the instruction does not have are zero.
Op& emit_exact(Decoder& decoder, Type type, u32 sources, ExactForm form) {
    form.format = is_integer_pair(type) ? IntegerFormat{16, type == Type::s16x2} : IntegerFormat::of(type);
    form.elements = is_integer_pair(type) ? 2 : 1;
    const Handler handler = ptx::size_of(type) == 8 ? per_lane<evaluate_exactly<u64>> : per_lane<evaluate_exactly<u32>>;
    Op& op = emit_uniform(decoder, handler, type, sources);
    for (u32 source = sources; source < 3; ++source) op.slots[source + 1] = decoder.constant(0, type);
    op.data = decoder.keep(form);
    return op;
}

// Vector code where there is some, and otherwise the exact meaning.
Op& emit_arithmetic(Decoder& decoder, Operation operation, u32 sources, ExactForm form) {
    const Type type = take_integer_type(decoder);
    const bool is_plain = !form.saturate && !form.relu && !is_integer_pair(type);
    const Handler handler = is_plain ? vectorized::integer(decoder.describe(operation), type) : nullptr;
    if (handler != nullptr || form.meaning == nullptr) return emit_uniform(decoder, handler, type, sources);
    return emit_exact(decoder, type, sources, form);
}

template <Operation operation, u32 sources, ExactMeaning meaning>
void decode_unmodified(Decoder& decoder) {
    emit_arithmetic(decoder, operation, sources, {.meaning = meaning});
}

// Op::data is the division itself.
template <class Cell, class Divisor>
void divide_in_sight(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const Cell* divisors = registers.cells<Cell>(op.slots[2]);
    // With a fixed length, the compiler uses vectors.
    u32 zeros = active >> 32 != 0 ? 1 : 0;
    for (u32 lane = 0; lane < 32; ++lane) zeros |= static_cast<Divisor>(divisors[lane]) == 0 ? 1 : 0;
    for (const u32 lane : Lanes{zeros != 0 ? active : 0}) {
        if (static_cast<Divisor>(divisors[lane]) != 0) continue;
        const WarpView warp = execution.view(op);
        execution.notify(Observer::faults, [&](Observer& observer) { observer.on_zero_divisor(warp); });
        break;
    }
    const Op& division = op.data_as<Op>();
    division.run(division, registers, active, execution);
}

// div.type d, a, b;  rem.type d, a, b
template <Operation operation, ExactMeaning meaning>
void decode_division(Decoder& decoder) {
    Op& op = emit_arithmetic(decoder, operation, 2, {.meaning = meaning});
    if (decoder.operand(2).kind == ptx::Operand::Kind::integer && decoder.operand(2).bits != 0) return;
    const u32 size = ptx::size_of(decoder.desc().type);
    op.data = decoder.keep(op);
    op.run = size == 8 ? divide_in_sight<u64, u64> : size == 4 ? divide_in_sight<u32, u32> : divide_in_sight<u32, u16>;
}

// add{.sat}{.cc}.type d, a, b
template <Operation operation, ExactMeaning meaning>
void decode_add_sub(Decoder& decoder) {
    if (decoder.take("cc")) return decode_carry_out(decoder);
    emit_arithmetic(decoder, operation, 2, {.meaning = meaning, .saturate = decoder.take("sat")});
}

// min{.relu}.type d, a, b
template <Operation operation, ExactMeaning meaning>
void decode_integer_extreme(Decoder& decoder) {
    emit_arithmetic(decoder, operation, 2, {.meaning = meaning, .relu = decoder.take("relu")});
}

void decode_wide_product(Decoder& decoder, bool adds) {
    const Type type = take_type_among(decoder, {Type::u16, Type::u32, Type::s16, Type::s32});
    const Type wide = ptx::size_of(type) == 4 ? Type::b64 : Type::b32;
    if (!adds) {
        emit_typed(decoder, vectorized::integer(decoder.describe(Operation::mul_wide), type), {wide, type, type});
    } else {
        emit_typed(decoder, vectorized::integer(decoder.describe(Operation::mad_wide), type), {wide, type, type, wide});
    }
}

// mul{.lo,.hi,.wide}.type d, a, b
void decode_integer_mul(Decoder& decoder) {
    if (decoder.take("wide")) return decode_wide_product(decoder, false);
    if (decoder.take("hi")) {
        emit_arithmetic(decoder, Operation::mul_hi, 2, {.meaning = exact::mad_hi});
        return;
    }
    decoder.take("lo");
    emit_arithmetic(decoder, Operation::mul, 2, {});
}

// mad{.lo,.hi,.wide}{.sat}{.cc}.type d, a, b, c
void decode_integer_mad(Decoder& decoder) {
    if (decoder.take("cc")) return decode_carry_out(decoder);
    if (decoder.take("wide")) return decode_wide_product(decoder, true);
    if (decoder.take("hi")) {
        emit_exact(decoder, take_integer_type(decoder), 3, {.meaning = exact::mad_hi, .saturate = decoder.take("sat")});
        return;
    }
    decoder.take("lo");
    emit_arithmetic(decoder, Operation::mad, 3, {});
}

// mul24{.lo,.hi}.type d, a, b;  mad24{.lo,.hi}{.sat}.type d, a, b, c
template <u32 sources>
void decode_product_24(Decoder& decoder) {
    const bool is_high = decoder.take_one_of({"lo", "hi"}) == 1U;
    const ExactForm form{.meaning = is_high ? exact::mad24<16> : exact::mad24<0>, .saturate = decoder.take("sat")};
    const Type type = take_type_among(decoder, {Type::u32, Type::s32});
    Op& op = emit_exact(decoder, type, sources, form);
    if (!is_high && !form.saturate) op.run = vectorized::bits(BitOperation::low_mad_24, type);
}

// sad.type d, a, b, c
void decode_sad(Decoder& decoder) {
    const Type type = take_integer_type(decoder);
    Op& op = emit_exact(decoder, type, 3, {.meaning = exact::sad});
    if (type == Type::u32 || type == Type::s32) op.run = vectorized::bits(BitOperation::add_difference, type);
}

// dp4a.atype.btype d, a, b, c;  dp2a{.lo,.hi}.atype.btype d, a, b, c
template <u32 a_bits>
void decode_dot_product(Decoder& decoder) {
    const auto take_sign = [&] { return take_type_among(decoder, {Type::u32, Type::s32}) == Type::s32; };
    const DotProduct form{
        {a_bits, take_sign()}, {8, take_sign()}, a_bits == 16 ? 2 * decoder.take_one_of({"lo", "hi"}).value_or(0) : 0};
    emit_uniform(decoder, vectorized::bits(BitOperation::dot_product, Type::b32), Type::b32, 3).data =
        decoder.keep(form);
}

}  // namespace

void define_integer_arithmetic(InstructionSet& isa) {
    constexpr auto integer = InstructionSet::Types::integer;
    isa.add("add", decode_add_sub<Operation::add, exact::add>, integer);
    isa.add("sub", decode_add_sub<Operation::sub, exact::sub>, integer);
    isa.add("mul", decode_integer_mul, integer);
    isa.add("mad", decode_integer_mad, integer);
    isa.add("div", decode_division<Operation::div, exact::div>, integer);
    isa.add("rem", decode_division<Operation::rem, exact::rem>, integer);
    isa.add("abs", decode_unmodified<Operation::abs, 1, exact::abs>, integer);
    isa.add("neg", decode_unmodified<Operation::neg, 1, nullptr>, integer);
    isa.add("min", decode_integer_extreme<Operation::min, exact::min>, integer);
    isa.add("max", decode_integer_extreme<Operation::max, exact::max>, integer);
    isa.add("mul24", decode_product_24<2>);
    isa.add("mad24", decode_product_24<3>);
    isa.add("sad", decode_sad);
    isa.add("dp4a", decode_dot_product<8>);
    isa.add("dp2a", decode_dot_product<16>);
}

}  // namespace warpchalk
