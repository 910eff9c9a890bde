#include "sim/inspect/variable_places.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/ptx/names.hpp"

namespace warpchalk::inspect {
namespace {

constexpr s32 not_reached = -1;
constexpr s32 no_place = -2;

bool writes_register(const OpInfo& info, u32 index) {
    return std::ranges::any_of(info.writes,
                               [&](const OperandUse& use) { return use.is_register() && use.operand->index == index; });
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
    for (u32 index = 0; index < code_.size(); ++index) {
        const OpInfo& info = code_[index];
        if (info.kind == OpKind::compute && info.operation == Operation::add && is_frame(*info.reads[0].operand))
            escaped = escaped || (info.reads[1].operand->bits == variable.home.value && extents.empty());
        if (info.operation == Operation::call && std::exchange(escaped, false)) starts[index + 1] = 0;
        if (info.kind != OpKind::access || info.operation != Operation::store) continue;
        const ptx::Operand& address = *info.read_as(OperandRole::address)->operand;
        const u64 offset = static_cast<u64>(address.offset) - variable.home.value;
        if (!is_frame(address.elements[0]) || offset >= variable.type->size) continue;
        if (stored.insert(offset).second) total += ptx::size_of(info.type) * info.values().size();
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
            if (writes_register(code_[index], reg)) starts[index + 1] = number;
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
        if (index == code_.size()) continue;
        const OpInfo& info = code_[index];
        for (const Pc target : info.targets) arrivals.emplace_back(target - entry_, state);
        const bool leaves = info.kind == OpKind::branch || info.operation == Operation::leave;
        if (!leaves || info.instruction->guard) arrivals.emplace_back(index + 1, state);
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
