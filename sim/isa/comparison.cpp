// PTX ISA, comparison and selection: setp, set, selp, slct, testp, for every type including the half ones.
#include <cmath>

#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/vector/any_format.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

Outcomes take_outcomes(Decoder& decoder) {
    // In this order, the place of each is one less than its set.
    if (const auto place = decoder.take_one_of(
            {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"}))
        return *place + 1;
    constexpr std::array unsigned_outcomes{if_less, if_less | if_equal, if_greater, if_greater | if_equal};
    if (const auto place = decoder.take_one_of({"lo", "ls", "hi", "hs"})) return unsigned_outcomes[*place];
    decoder.refuse("it names no comparison");
}

struct ComparisonForm {
    enum class Combiner : u8 { with_and, with_or, with_xor, none };

    Comparison comparison;
    Combiner combiner = Combiner::none;
    bool inverts_extra = false;
    // What `set` writes for each element that is true.
    u32 truth = 0;

    Type type() const { return comparison.format.type; }
    bool is_pair() const { return comparison.format.elements == 2; }

    LaneMask combine(LaneMask result, const Op& op, Registers registers) const {
        if (combiner == Combiner::none) return result;
        const LaneMask extra = inverts_extra ? ~registers.predicate(op.slots[3]) : registers.predicate(op.slots[3]);
        if (combiner == Combiner::with_and) return result & extra;
        return combiner == Combiner::with_or ? result | extra : result ^ extra;
    }

    // Sources are in slots 1 to 3. The second result is of the upper halves of a pair, or else of the opposite.
    std::pair<LaneMask, LaneMask> evaluate(const Op& op, Registers registers, LaneMask active) const {
        const auto holds = [&](u32 element) {
            return vectorized::compare(comparison, element, op.slots[1], op.slots[2], registers, active);
        };
        const LaneMask first = holds(0);
        return {combine(first, op, registers), combine(is_pair() ? holds(1) : ~first, op, registers)};
    }
};

// Op::mode is 1 if there is a second destination, in slot 4.
void set_predicates(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const auto [first, second] = op.data_as<ComparisonForm>().evaluate(op, registers, active);
    registers.set_predicate(op.slots[0], first, active);
    if (op.mode != 0) registers.set_predicate(op.slots[4], second, active);
}

void set_values(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const auto& form = op.data_as<ComparisonForm>();
    const auto [first, second] = form.evaluate(op, registers, active);
    const u32 lower = form.truth;
    const u32 upper = form.is_pair() ? form.truth << 16 : 0;
    u32* const results = registers.cells<u32>(op.slots[0]);
    for (const u32 lane : Lanes{active})
        results[lane] = static_cast<u32>((first >> lane & 1) * lower | (second >> lane & 1) * upper);
}

ComparisonForm take_comparison(Decoder& decoder) {
    ComparisonForm form{{take_outcomes(decoder), decoder.take("ftz"), NumberFormat::of(decoder.take_type())},
                        static_cast<ComparisonForm::Combiner>(decoder.take_one_of({"and", "or", "xor"}).value_or(3))};
    if (ptx::size_of(form.type()) < 2 || ptx::size_of(form.type()) > 8)
        decoder.refuse("it is not modelled for this type");
    const bool combines = form.combiner != ComparisonForm::Combiner::none;
    decoder.expect_operands(combines ? 4 : 3);
    form.inverts_extra = combines && decoder.operand(3).negated;
    return form;
}

Op& emit_comparison(Decoder& decoder, Handler handler, Slot destination, const ComparisonForm& form) {
    Op& op = decoder.emit(handler, {destination, decoder.source(decoder.operand(1), form.type()),
                                    decoder.source(decoder.operand(2), form.type())});
    if (form.combiner != ComparisonForm::Combiner::none) op.slots[3] = decoder.source(decoder.operand(3), Type::pred);
    op.data = decoder.keep(form);
    if (handler == set_predicates) decoder.describe(Operation::compare);
    return op;
}

bool emit_vector_comparison(Decoder& decoder, const ComparisonForm& form) {
    const bool is_float = ptx::is_float(form.type());
    Outcomes outcomes = form.comparison.outcomes;
    const bool inverts = is_float ? outcomes == if_ordered || outcomes > if_unordered : std::popcount(outcomes) == 2;
    if (inverts) outcomes ^= is_float ? if_ordered | if_unordered : if_ordered;
    const bool swaps = (outcomes & (if_less | if_greater)) == if_greater;
    if (swaps) outcomes ^= if_less | if_greater;

    Operation relation = Operation::unordered;
    if (outcomes == if_equal) relation = Operation::equal;
    if (outcomes == if_less) relation = Operation::less;
    if (outcomes == (if_less | if_equal)) relation = Operation::less_or_equal;
    if (outcomes == (if_less | if_greater)) relation = Operation::less_or_greater;
    const Handler handler = vectorized::comparison(decoder.describe(relation), form.type(), form.comparison.ftz);
    if (handler == nullptr) return false;

    Op& op = emit_typed(decoder, handler, {Type::pred, form.type(), form.type()});
    if (swaps) {
        std::swap(op.slots[1], op.slots[2]);
        std::swap(decoder.desc().reads[0], decoder.desc().reads[1]);
    }
    op.mode = inverts ? 1 : 0;
    return true;
}

// setp.cmp{.and,.or,.xor}{.ftz}.type p{|q}, a, b{, {!}c}
void decode_setp(Decoder& decoder) {
    const ComparisonForm form = take_comparison(decoder);
    const ptx::Operand& result = decoder.operand(0);
    if (result.kind == ptx::Operand::Kind::pair) {
        Op& op = emit_comparison(decoder, set_predicates, decoder.destination(result.elements[0], Type::pred), form);
        op.slots[4] = decoder.destination(result.elements[1], Type::pred);
        op.mode = 1;
    } else if (form.combiner != ComparisonForm::Combiner::none || !emit_vector_comparison(decoder, form)) {
        emit_comparison(decoder, set_predicates, decoder.destination(result, Type::pred), form);
    }
}

// set.cmp{.and,.or,.xor}{.ftz}.dtype.stype d, a, b{, {!}c}
void decode_set(Decoder& decoder) {
    const Type result = take_type_among(decoder, {Type::u16, Type::s16, Type::u32, Type::s32, Type::f32, Type::f16,
                                                  Type::f16x2, Type::bf16, Type::bf16x2});
    ComparisonForm form = take_comparison(decoder);
    form.truth = static_cast<u32>(ptx::is_float(result) ? FloatFormat::of(result).round(1)
                                                        : first_lanes(form.is_pair() ? 16 : 32));
    emit_comparison(decoder, set_values, decoder.destination(decoder.operand(0), result), form);
}

// selp.type d, a, b, {!}p
void decode_selp(Decoder& decoder) {
    const Type type = decoder.take_type();
    Op& op = emit_typed(decoder, vectorized::integer(decoder.describe(Operation::select), type),
                        {type, type, type, Type::pred});
    decoder.desc().reads.back().role = OperandRole::control;
    if (decoder.operand(3).negated) std::swap(op.slots[1], op.slots[2]);
}

// Slot 4 holds zeros.
template <class Cell>
void select_by_sign(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    const LaneMask first =
        vectorized::compare(op.data_as<Comparison>(), 0, op.slots[3], op.slots[4], registers, active);
    for (const u32 lane : Lanes{active})
        write_lane(registers, op.slots[0], lane,
                   read_lane<Cell>(registers, op.slots[has_lane(first, lane) ? 1 : 2], lane));
}

// slct{.ftz}.dtype.ctype d, a, b, c
void decode_slct(Decoder& decoder) {
    const Type type = decoder.take_type();
    const Type sign = take_type_among(decoder, {Type::s32, Type::f32});
    Op& op = emit_typed(decoder, ptx::size_of(type) == 8 ? select_by_sign<u64> : select_by_sign<u32>,
                        {type, type, type, sign});
    op.slots[4] = decoder.constant(0, sign);
    op.data = decoder.keep(Comparison{if_greater | if_equal, decoder.take("ftz"), NumberFormat::of(sign)});
}

enum class FloatClass : u8 { finite, infinite, number, not_a_number, normal, subnormal };

template <class T>
bool is_of_class(T a, const FloatClass& wanted) {
    switch (wanted) {
        case FloatClass::finite:
            return std::isfinite(a);
        case FloatClass::infinite:
            return std::isinf(a);
        case FloatClass::number:
            return !std::isnan(a);
        case FloatClass::not_a_number:
            return std::isnan(a);
        case FloatClass::normal:
            return std::isnormal(a) || a == 0;
        default:
            return std::fpclassify(a) == FP_SUBNORMAL;
    }
}

// testp.class.type p, a
void decode_testp(Decoder& decoder) {
    const auto wanted = decoder.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    if (!wanted) decoder.refuse("it names no class of number");
    const Type type = take_type_among(decoder, {Type::f32, Type::f64});
    emit_typed(decoder, type == Type::f64 ? per_lane<is_of_class<f64>> : per_lane<is_of_class<f32>>, {Type::pred, type})
        .data = decoder.keep(static_cast<FloatClass>(*wanted));
}

}  // namespace

void define_comparison(InstructionSet& isa) {
    isa.add("setp", decode_setp);
    isa.add("set", decode_set);
    isa.add("selp", decode_selp);
    isa.add("slct", decode_slct);
    isa.add("testp", decode_testp);
}

}  // namespace warpchalk
