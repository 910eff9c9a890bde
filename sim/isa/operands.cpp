#include "sim/isa/operands.hpp"

#include <algorithm>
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

vectorized::ModifiedOperation take_extreme(Decoder& decoder, Operation operation) {
    return {.operation = operation,
            .ftz = decoder.take("ftz"),
            .keeps_nan = decoder.take("NaN"),
            .xor_sign = decoder.take("xorsign") && decoder.take("abs")};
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

void apply_saturation(Decoder& decoder, Op& op) {
    const Op clamp{.run = vectorized::saturation(), .slots = {op.slots[0], op.slots[0]}};
    op.data = decoder.keep(std::array{op, clamp});
    op.run = run_in_turn;
}

}  // namespace warpchalk
