#include "sim/decode/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/decode/function_builder.hpp"

namespace warpchalk {
namespace {

using OperandKind = ptx::Operand::Kind;

// The type of the register that an operand names, or else the instruction's own.
ptx::Type declared_type(const Decoder& decoder, const ptx::Operand& operand, ptx::Type type) {
    const ptx::Type declared =
        operand.kind == OperandKind::reg ? decoder.builder().source().registers[operand.index].type : type;
    if (declared == ptx::Type::b128 || type == ptx::Type::b128) decoder.refuse("128-bit registers are not modelled");
    return declared;
}

void expect_cells(const Decoder& decoder, const ptx::Operand& operand, ptx::Type type) {
    if (cell_bytes_of(declared_type(decoder, operand, type)) != cell_bytes_of(type))
        decoder.refuse(fmt::format("one of its registers cannot hold a .{}", ptx::name_of(type)));
}

ptx::Type roomy_type(const Decoder& decoder, const ptx::Operand& operand, ptx::Type type) {
    const ptx::Type declared = declared_type(decoder, operand, type);
    if (type == ptx::Type::pred) decoder.refuse("it cannot work on a predicate");
    return cell_bytes_of(declared) > cell_bytes_of(type) ? declared : type;
}

ExecutionUnit usual_unit(const InstructionDesc& desc) {
    if (desc.kind == OpKind::access || desc.kind == OpKind::warp_sync) return ExecutionUnit::load_store;
    if (desc.kind != OpKind::compute || desc.operation == Operation::call) return ExecutionUnit::control;
    const bool copies = desc.is_move() || desc.is_transfer() || desc.operation == Operation::select;
    if (copies || !(ptx::is_float(desc.type) || ptx::is_float(desc.source_type))) return ExecutionUnit::integer;
    if (desc.approximate ||
        desc.does({Operation::div, Operation::rcp, Operation::sqrt, Operation::convert, Operation::round_to_whole}))
        return ExecutionUnit::special_function;
    if (desc.source_type == ptx::Type::f64) return ExecutionUnit::fp64;
    return desc.source_type == ptx::Type::f32 ? ExecutionUnit::fp32 : ExecutionUnit::fp16;
}

}  // namespace

Decoder::Decoder(FunctionBuilder& builder, const ptx::Instruction& instruction, Op& op)
    : builder_(builder), instruction_(instruction), op_(op) {
    if (instruction.modifiers.size() > 64) refuse("it has too many modifiers");
    desc().name = instruction.opcode;
    desc().approximate = instruction.has_modifier({"approx", "full"});
    bool first = true;
    for (const std::string& modifier : instruction.modifiers) {
        const std::optional<ptx::Type> type = ptx::parse_type(modifier);
        if (type) desc().source_type = *type;
        if (type && std::exchange(first, false)) desc().type = *type;
    }
}

InstructionDesc& Decoder::desc() const {
    return builder_.info();
}

const Machine& Decoder::machine() const {
    return builder_.program().machine();
}

bool Decoder::take(std::string_view modifier) {
    for (u32 i = 0; i < instruction_.modifiers.size(); ++i) {
        if (has_lane(taken_, i) || instruction_.modifiers[i] != modifier) continue;
        taken_ |= lane_bit(i);
        return true;
    }
    return false;
}

std::optional<u32> Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
    u32 place = 0;
    for (const std::string_view modifier : modifiers) {
        if (take(modifier)) return place;
        ++place;
    }
    return std::nullopt;
}

ptx::Type Decoder::take_type() {
    for (u32 i = 0; i < instruction_.modifiers.size(); ++i) {
        const std::optional<ptx::Type> type =
            has_lane(taken_, i) ? std::nullopt : ptx::parse_type(instruction_.modifiers[i]);
        if (!type) continue;
        taken_ |= lane_bit(i);
        return *type;
    }
    refuse("its type is missing or not modelled");
}

void Decoder::expect_operands(std::size_t count) const {
    if (operand_count() != count)
        refuse(fmt::format("it has {} operands where {} were expected", operand_count(), count));
}

const ptx::Operand& Decoder::operand(std::size_t index) const {
    if (index >= operand_count()) refuse("it has too few operands");
    return instruction_.operands[index];
}

Slot Decoder::source(const ptx::Operand& operand, ptx::Type type, OperandRole role) {
    expect_cells(*this, operand, type);
    return builder_.reading({builder_.slot_of(operand, type), &operand, type, role});
}

Slot Decoder::destination(const ptx::Operand& operand, ptx::Type type) {
    expect_cells(*this, operand, type);
    if (operand.kind == OperandKind::sink) return builder_.writing({discarded(type), &operand, type});
    if (operand.kind != OperandKind::reg) refuse("its destination is not a register");
    return builder_.writing({builder_.frame().of_register(operand.index), &operand, type});
}

Slot Decoder::discarded(ptx::Type type) {
    return builder_.frame().fresh(cell_bytes_of(type));
}

SizedSlot Decoder::sized_source(const ptx::Operand& operand, ptx::Type type) {
    const ptx::Type roomy = roomy_type(*this, operand, type);
    return {source(operand, roomy), cell_bytes_of(roomy) == sizeof(u64)};
}

SizedSlot Decoder::sized_destination(const ptx::Operand& operand, ptx::Type type) {
    const ptx::Type roomy = roomy_type(*this, operand, type);
    return {destination(operand, roomy), cell_bytes_of(roomy) == sizeof(u64)};
}

Slot Decoder::constant(u64 bits, ptx::Type type) {
    return builder_.frame().of_preset({.cell_bytes = cell_bytes_of(type), .value = bits});
}

Slot Decoder::carry() {
    return builder_.writing({builder_.reading({builder_.frame().carry()})});
}

Op& Decoder::emit(Handler handler, std::initializer_list<Slot> slots) {
    if (handler == nullptr) refuse("it is not modelled for this type");
    op_.run = handler;
    std::copy_n(slots.begin(), std::min(slots.size(), op_.slots.size()), op_.slots.begin());
    return op_;
}

void Decoder::retain(std::shared_ptr<const void> data) {
    builder_.kernel().kept.push_back(std::move(data));
}

void Decoder::refuse(std::string_view reason) const {
    throw Refusal{std::string(reason)};
}

void Decoder::finish() const {
    for (u32 i = 0; i < instruction_.modifiers.size(); ++i)
        if (!has_lane(taken_, i)) refuse(fmt::format("its .{} is not modelled", instruction_.modifiers[i]));
    if (op_.run == nullptr) refuse("this form is not modelled");
    if (desc().unit == ExecutionUnit::integer) desc().unit = usual_unit(desc());
}

}  // namespace warpchalk
