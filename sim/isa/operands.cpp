#include "sim/isa/operands.hpp"

#include <algorithm>
#include <cfenv>
#include <span>

namespace warpchalk {
namespace {

Op& emit_operands(Decoder& decoder, Handler handler, std::span<const ptx::Type> types) {
    if (handler == nullptr) decoder.refuse("it is not modelled for this type");
    decoder.expect_operands(types.size());
    decltype(Op::slots) slots{decoder.destination(decoder.operand(0), types[0])};
    for (std::size_t index = 1; index < types.size(); ++index)
        slots.at(index) = decoder.source(decoder.operand(index), types[index]);
    Op& op = decoder.emit(handler);
    op.slots = slots;
    return op;
}

struct DirectedOp {
    Op inner;
    int direction;
};

// The compiler cannot move arithmetic out of an indirect call, so the direction holds for exactly that call.
void run_directed(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& [inner, direction] = op.data_as<DirectedOp>();
    std::fesetround(direction);
    inner.run(inner, registers, active, execution);
    std::fesetround(FE_TONEAREST);
}

void run_in_turn(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    for (const Op& part : op.data_as<std::array<Op, 2>>()) part.run(part, registers, active, execution);
}

}  // namespace

ptx::Type take_type_among(Decoder& decoder, std::initializer_list<ptx::Type> types) {
    const ptx::Type type = decoder.take_type();
    if (std::ranges::find(types, type) == types.end()) decoder.refuse("it is not modelled for this type");
    return type;
}

std::optional<Rounding> take_rounding(Decoder& decoder) {
    const auto place = decoder.take_one_of({"rn", "rz", "rm", "rp"});
    return place ? std::optional{static_cast<Rounding>(*place)} : std::nullopt;
}

Op& emit_typed(Decoder& decoder, Handler handler, std::initializer_list<ptx::Type> types) {
    return emit_operands(decoder, handler, types);
}

Op& emit_uniform(Decoder& decoder, Handler handler, ptx::Type type, u32 sources) {
    const std::array types{type, type, type, type};
    return emit_operands(decoder, handler, std::span{types}.first(sources + 1));
}

void emit_nothing(Decoder& decoder) {
    decoder.emit([](const Op&, Registers, LaneMask, Execution&) {});
}

void apply_rounding(Decoder& decoder, Op& op, Rounding rounding) {
    if (rounding == Rounding::nearest) return;
    constexpr std::array directions{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    op.data = decoder.keep(DirectedOp{op, directions[static_cast<u32>(rounding)]});
    op.run = run_directed;
}

void apply_saturation(Decoder& decoder, Op& op) {
    const Op clamp{.run = vectorized::saturation(), .slots = {op.slots[0], op.slots[0]}};
    op.data = decoder.keep(std::array{op, clamp});
    op.run = run_in_turn;
}

}  // namespace warpchalk
