#include "sim/analysis/numbers/number_judge.hpp"

#include <algorithm>
#include <limits>

namespace warpchalk::numbers {
namespace {

template <class Signed>
bool overflows(Operation operation, Signed a, Signed b) {
    Signed result = 0;
    switch (operation) {
        case Operation::add:
            return __builtin_add_overflow(a, b, &result);
        case Operation::sub:
            return __builtin_sub_overflow(a, b, &result);
        case Operation::mul:
            return __builtin_mul_overflow(a, b, &result);
        case Operation::neg:
            return a == std::numeric_limits<Signed>::min();
        default:
            return a == std::numeric_limits<Signed>::min() && b == -1;
    }
}

// Quick tests of all cells, idle lanes' too, for the common case that nothing is wrong.
template <class Cell, class Part>
Cell joined_cells(const std::byte* cells, LaneMask lanes, const Part& part) {
    constexpr u32 group = 32;
    Cell joined = 0;
    for (u32 first = 0; first < max_lanes && lanes >> first != 0; first += group) {
        // With a fixed length, the compiler uses vectors.
        const Cell* const own = reinterpret_cast<const Cell*>(cells) + first;
        for (u32 lane = 0; lane < group; ++lane) joined |= part(own[lane]);
    }
    return joined;
}

template <class Signed>
bool are_small(Operation operation, const std::byte* a, const std::byte* b, LaneMask lanes) {
    constexpr int digits = std::numeric_limits<Signed>::digits;
    const auto width = [&](const std::byte* cells) {
        const Signed sizes = joined_cells<Signed>(cells, lanes, [](Signed value) { return value ^ (value >> digits); });
        return static_cast<int>(std::bit_width(static_cast<u64>(sizes)));
    };
    return (operation == Operation::mul ? width(a) + width(b) : std::max(width(a), width(b))) < digits;
}

// Only an exponent of all ones carries into the sign.
template <class Cell>
bool are_finite(const std::byte* cells, LaneMask lanes, u64 infinity) {
    const auto exponent = static_cast<Cell>(infinity);
    const auto one = static_cast<Cell>(exponent & ~(exponent - 1));
    const auto carried = joined_cells<Cell>(cells, lanes, [&](Cell bits) { return (bits & exponent) + one; });
    return (carried & (exponent + one)) == 0;
}

u32 elements_in(ptx::Type type) {
    return type == ptx::Type::f16x2 || type == ptx::Type::bf16x2 ? 2 : 1;
}

Number element_in(u64 cell, ptx::Type type, u32 element) {
    return elements_in(type) == 2 ? Number{cell >> (16 * element) & 0xffff, element_of(type)} : Number{cell, type};
}

// What an operand that is not finite does to the blame for a result that is not.
class Blame {
public:
    explicit Blame(FloatClass result) : result_is_nan_(result == FloatClass::nan) {}

    void consider(FloatClass operand, Label label) {
        if (operand == FloatClass::finite) return;
        // Supplied infinities are meant, but a NaN that is made from them is not.
        if (label == 0) supplied_ = supplied_ || operand == FloatClass::nan || !result_is_nan_;
        if (inherited_ == 0) inherited_ = label;
    }
    bool is_new() const { return inherited_ == 0 && !supplied_; }
    Label inherited() const { return supplied_ ? 0 : inherited_; }

private:
    bool result_is_nan_;
    bool supplied_ = false;
    Label inherited_ = 0;
};

}  // namespace

const std::byte* NumberJudge::cells_before(const OperandUse& operand) const {
    return kept != nullptr ? kept->cells.at(operand).data() : warp.cells(operand);
}

template <class Signed>
void NumberJudge::judge_integers(LaneLabels& result) const {
    const OpInfo& op = info();
    const std::span<const OperandUse> operands = op.sources();
    const bool divides = facts.hazards[warp.pc()] == Hazard::division;
    if (!divides &&
        are_small<Signed>(op.operation, cells_before(operands.front()), cells_before(operands.back()), lanes))
        return;
    const LaneCells a = before(operands.front());
    const LaneCells b = before(operands.back());
    const bool may_overflow = ptx::is_signed(op.type) && ptx::size_of(op.type) == sizeof(Signed) && !op.in_library;
    for (const u32 lane : Lanes{lanes & ~result.lanes}) {
        const bool by_zero = divides && b[lane] == 0;
        if (!by_zero &&
            !(may_overflow && overflows(op.operation, static_cast<Signed>(a[lane]), static_cast<Signed>(b[lane]))))
            continue;
        Making making{by_zero ? Flaw::zero_divisor : Flaw::overflow,
                      {{a[lane], op.type}, {b[lane], op.type}},
                      {LaneCells(warp.cells(op.writes[0]), op.type)[lane], op.type}};
        making.operands.resize(operands.size());
        result.set(lane, found.add(warp, lane, std::move(making)));
        if (divides || result[lane] != 0) continue;
        facts.hazards[warp.pc()] = Hazard::none;
        return;
    }
}

void NumberJudge::judge_floats(std::span<const OperandUse> operands, const OperandUse& made, LaneLabels& result) const {
    const LaneCells results(warp.cells(made), made.type);
    const u32 elements = elements_in(made.type);
    const u64 infinity = infinity_bits(made.type);
    for (u32 element = 0; element < elements; ++element) {
        if (made.type == ptx::Type::f64 ? are_finite<u64>(warp.cells(made), lanes, infinity)
                                        : are_finite<u32>(warp.cells(made), lanes, infinity << (16 * element)))
            continue;
        for (const u32 lane : Lanes{lanes & ~result.lanes}) {
            if ((results[lane] >> (16 * element) & infinity) != infinity) continue;
            Making making{.flaw = Flaw::not_finite, .result = element_in(results[lane], made.type, element)};
            Blame blame(class_of(making.result.bits, made.type));
            // Two floats are converted to a pair with the upper one first.
            const bool packs = elements > elements_in(operands[0].type) && operands.size() == 2;
            for (const OperandUse& operand : packs ? operands.subspan(1 - element, 1) : operands) {
                const Number number = element_in(before(operand)[lane], operand.type, element);
                making.operands.push_back(number);
                if (ptx::is_float(number.type))
                    blame.consider(class_of(number.bits, number.type), labels.of(warp, operand)[lane]);
            }
            result.set(lane, blame.is_new() ? found.add(warp, lane, std::move(making)) : blame.inherited());
        }
    }
}

// Any element of the result may come from any lane's operands. The last of those are the addends.
void NumberJudge::judge_matrix(LaneLabels& result) const {
    const OpInfo& op = info();
    for (const u32 lane : Lanes{lanes & ~result.lanes}) {
        for (const OperandUse& made : op.writes) {
            const u64 cell = LaneCells(warp.cells(made), made.type)[lane];
            const FloatClass became = class_within(cell, sizeof(u32), op.type);
            if (became == FloatClass::finite) continue;
            Blame blame(became);
            const std::span<const OperandUse> operands = op.sources();
            for (std::size_t i = 0; i < operands.size(); ++i) {
                const bool is_addend = i + op.writes.size() >= operands.size();
                const LaneCells cells = before(operands[i]);
                const LaneLabels& held = labels.of(warp, operands[i]);
                for (const u32 other : Lanes{lanes})
                    blame.consider(class_within(cells[other], sizeof(u32), is_addend ? op.source_type : ptx::Type::b32),
                                   held[other]);
            }
            const bool is_upper = class_of(cell, op.type) == FloatClass::finite;
            const Making making{.flaw = Flaw::not_finite,
                                .result = {is_upper ? cell >> 16 : cell, element_of(op.type)}};
            result.set(lane, blame.is_new() ? found.add(warp, lane, making) : blame.inherited());
            break;
        }
    }
}

void NumberJudge::judge(LaneLabels& result) const {
    const OpInfo& op = info();
    switch (facts.hazards[warp.pc()]) {
        case Hazard::overflow:
        case Hazard::division:
            return ptx::size_of(op.type) == 8 ? judge_integers<s64>(result) : judge_integers<s32>(result);
        case Hazard::floating:
            return judge_floats(op.sources(), op.writes[0], result);
        case Hazard::maths_result:
            return judge_floats(facts.parameters[op.function], op.reads[0], result);
        case Hazard::matrix:
            return judge_matrix(result);
        default:
            return;
    }
}

}  // namespace warpchalk::numbers
