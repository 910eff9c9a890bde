#include "sim/inspect/variable_places.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/ptx/names.hpp"

namespace warpchalk::inspect {
namespace {

constexpr s32 not_reached = -1;
constexpr s32 no_place = -2;

bool writes_register(const ptx::Instruction& instruction, u32 index) {
    if (instruction.operands.empty() || instruction.opcode.starts_with("bar") || instruction.opcode == "brx")
        return false;
    const auto is_it = [&](const ptx::Operand& operand) {
        return operand.kind == ptx::Operand::Kind::reg && operand.index == index;
    };
    const ptx::Operand& first = instruction.operands[0];
    return is_it(first) || (first.kind != ptx::Operand::Kind::address && std::ranges::any_of(first.elements, is_it));
}

std::vector<u32> instructions_following(const ptx::Instruction& instruction, u32 index) {
    std::vector<u32> next;
    for (const ptx::Operand& operand : instruction.operands) {
        if (operand.kind == ptx::Operand::Kind::label) next.push_back(operand.index);
        for (const ptx::Operand& element : operand.elements)
            if (element.kind == ptx::Operand::Kind::label) next.push_back(element.index);
    }
    const bool leaves = !next.empty() || instruction.opcode == "ret" || instruction.opcode == "exit";
    if (!leaves || instruction.guard) next.push_back(index + 1);
    return next;
}

u64 bytes_stored_by(const ptx::Instruction& store) {
    const std::optional<ptx::Type> type =
        store.modifiers.empty() ? std::nullopt : ptx::parse_type(store.modifiers.back());
    return type ? ptx::size_of(*type) * std::max<u64>(store.operands.back().elements.size(), 1) : 0;
}

// Without padding.
u64 data_bytes_of(const ElementType& type, std::span<const u64> extents) {
    u64 bytes = type.fields.empty() ? type.size : 0;
    for (const Field& field : type.fields) bytes += data_bytes_of(field.type, field.extents);
    bytes = std::min<u64>(bytes, type.size);
    for (const u64 extent : extents) bytes *= extent;
    return bytes;
}

}  // namespace

const ptx::DebugVariable* VariablePlaces::find(std::string_view name, u32 line, u32 owner, u32 instruction) const {
    const ptx::DebugVariable* best = nullptr;
    for (const ptx::DebugVariable& variable : debug_.variables) {
        const ptx::DebugScope& scope = debug_.scopes[variable.scope];
        if (variable.name != name || scope.owner != owner ||
            (line != 0 && variable.line != line && !variable.parameter))
            continue;
        if (best == nullptr || (scope.holds(instruction) && !variable.parameter)) best = &variable;
    }
    return best;
}

// A variable in the depot has a value once all of it is stored, or, unless it is an array, once its address has been
// through a call.
void VariablePlaces::mark_stores(const ptx::DebugVariable& variable, std::vector<s32>& starts) const {
    std::vector<u64> extents;
    const ElementType element = element_type(innermost(*variable.type, extents));
    const u64 needed = data_bytes_of(element, extents);
    const auto is_frame = [&](const ptx::Operand& operand) {
        return operand.kind == ptx::Operand::Kind::reg && function_.registers[operand.index].name == "%SP";
    };
    std::set<u64> stored;
    u64 total = 0;
    bool escaped = false;
    for (u32 index = 0; index < function_.instructions.size(); ++index) {
        const ptx::Instruction& instruction = function_.instructions[index];
        const std::vector<ptx::Operand>& operands = instruction.operands;
        if (instruction.opcode == "add" && operands.size() == 3 && is_frame(operands[1]))
            escaped = escaped || (operands[2].bits == variable.home.value && extents.empty());
        if (instruction.opcode == "call" && std::exchange(escaped, false)) starts[index + 1] = 0;
        if (instruction.opcode != "st" || operands.empty() || operands[0].elements.empty() ||
            !is_frame(operands[0].elements[0]))
            continue;
        const u64 offset = static_cast<u64>(operands[0].offset) - variable.home.value;
        if (offset >= variable.type->size) continue;
        if (stored.insert(offset).second) total += bytes_stored_by(instruction);
        if (total >= needed) starts[index + 1] = 0;
    }
}

// For each instruction, the place that the variable moves to just before it, if any.
std::vector<s32> VariablePlaces::starting_points(const ptx::DebugVariable& variable, Flow& flow) const {
    const auto count = static_cast<u32>(function_.instructions.size());
    std::vector<s32> starts(count + 1, not_reached);
    const auto add = [&](const ptx::Placement& place, ptx::CodeRange range) {
        const auto same =
            std::ranges::find_if(flow.places, [&](const ptx::Placement* known) { return *known == place; });
        const auto number = static_cast<s32>(same - flow.places.begin());
        const auto reg = static_cast<u32>(std::ranges::find(function_.registers, place.name, &ptx::Register::name) -
                                          function_.registers.begin());
        flow.places.push_back(&place);
        flow.registers.push_back(reg);
        for (u32 index = range.begin; index < std::min(range.end, count); ++index)
            if (writes_register(function_.instructions[index], reg)) starts[index + 1] = number;
        return number;
    };
    for (const auto& [range, place] : variable.moves) {
        const s32 number = add(place, range);
        if (range.begin <= count) starts[range.begin] = number;
    }
    if (!variable.moves.empty()) return starts;
    add(variable.home, {0, count});
    if (variable.home.kind == ptx::Placement::Kind::symbol && ptx::is_local_depot(variable.home.name)) {
        mark_stores(variable, starts);
    } else if (variable.home.kind == ptx::Placement::Kind::constant ||
               variable.home.kind == ptx::Placement::Kind::symbol) {
        starts[0] = 0;
    }
    return starts;
}

const VariablePlaces::Flow& VariablePlaces::flow_of(const ptx::DebugVariable& variable) {
    const auto [known, added] = flows_.try_emplace(&variable);
    Flow& flow = known->second;
    if (!added) return flow;
    const std::vector<s32> starts = starting_points(variable, flow);
    flow.place_at.assign(starts.size(), not_reached);
    std::vector<std::pair<u32, s32>> arrivals{{0, no_place}};
    while (!arrivals.empty()) {
        auto [index, place] = arrivals.back();
        arrivals.pop_back();
        if (starts[index] != not_reached) place = starts[index];
        s32& state = flow.place_at[index];
        if (state == place || state == no_place) continue;
        state = state == not_reached ? place : no_place;
        if (index == function_.instructions.size()) continue;
        for (const u32 next : instructions_following(function_.instructions[index], index))
            arrivals.emplace_back(next, state);
    }
    return flow;
}

bool VariablePlaces::has_value(const ptx::DebugVariable& variable, u32 instruction) {
    const Flow& flow = flow_of(variable);
    return instruction < flow.place_at.size() && flow.place_at[instruction] >= 0;
}

Value VariablePlaces::read(const ptx::DebugVariable& variable, const LanePoint& point) {
    using Kind = ptx::Placement::Kind;
    const SourceType& type = *variable.type;
    if (variable.home.kind == Kind::symbol)
        return {.type = &type,
                .address =
                    point.warp.local_address(point.frame, variable.home.name, static_cast<u32>(variable.home.value))};
    const bool refers = type.kind == TypeKind::reference;
    if (!has_value(variable, point.instruction)) return {refers ? type.target : &type};
    const Flow& flow = flow_of(variable);
    const auto number = static_cast<std::size_t>(flow.place_at[point.instruction]);
    const ptx::Placement& place = *flow.places[number];
    std::optional<u64> bits;
    if (place.kind == Kind::constant) bits = place.value;
    if (flow.registers[number] < function_.registers.size())
        bits = point.warp.read_register(point.frame, flow.registers[number], point.lane);
    if (refers && place.kind != Kind::indirect) return {.type = type.target, .address = bits};
    if (!bits) return {&type};
    return place.kind == Kind::indirect ? Value{.type = &type, .address = *bits + place.value}
                                        : scalar_value(type, *bits);
}

std::optional<u32> VariablePlaces::register_of(const ptx::DebugVariable& variable, u32 instruction) {
    if (variable.home.kind == ptx::Placement::Kind::symbol || !has_value(variable, instruction)) return std::nullopt;
    const Flow& flow = flow_of(variable);
    const u32 index = flow.registers[static_cast<std::size_t>(flow.place_at[instruction])];
    return index < function_.registers.size() ? std::optional(index) : std::nullopt;
}

std::optional<StackFrame> user_frame(const Kernel& kernel, const std::vector<StackFrame>& stack) {
    for (const StackFrame& frame : stack)
        if (kernel.info[frame.pc].where.known() || kernel.info[kernel.functions[frame.function].entry].where.known())
            return frame;
    return std::nullopt;
}

u32 instruction_after(const WarpView& warp, const StackFrame& frame) {
    const OpKind kind = warp.kernel().info[frame.pc].kind;
    const bool goes_on = kind != OpKind::branch && kind != OpKind::call && kind != OpKind::ret && kind != OpKind::exit;
    return frame.pc - warp.kernel().functions[frame.function].entry + (goes_on ? 1 : 0);
}

}  // namespace warpchalk::inspect
