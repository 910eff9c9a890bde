#include "sim/inspect/variables.hpp"

#include <algorithm>

#include "sim/inspect/arrays.hpp"
#include "sim/inspect/program_source.hpp"
#include "sim/inspect/variable_places.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::inspect {
namespace {

constexpr u64 most_variable_bytes_read = 4096;

// Empty if it cannot be read.
std::vector<std::byte> bytes_of_value(const WarpView& warp, u32 lane, const Value& value) {
    if (!value.bytes.empty()) return {value.bytes.begin(), value.bytes.end()};
    std::vector<std::byte> bytes(std::min(value.type->size, most_variable_bytes_read));
    if (value.bits) {
        std::ranges::copy(std::as_bytes(std::span(&*value.bits, 1)).first(bytes.size()), bytes.begin());
    } else if (!value.address || !warp.read(lane, *value.address, bytes)) {
        bytes.clear();
    }
    return bytes;
}

bool is_compilers_name(std::string_view name) {
    return name.empty() || name.starts_with("__");
}

std::vector<Variable> launch_parameters(const WarpView& warp, u32 lane) {
    std::vector<Variable> found;
    const std::vector<const ptx::DebugVariable*> parameters = debug_parameters(warp.kernel());
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        const ptx::DebugVariable* parameter = parameters[index];
        if (parameter == nullptr || is_compilers_name(parameter->name)) continue;
        const Value value{.type = parameter->type, .bytes = argument_bytes(warp.launch(), index)};
        found.push_back({parameter->name, parameter->type->name, variable_text(warp, lane, value), true});
    }
    return found;
}

// Those that are declared by now, each name once.
std::vector<const ptx::DebugVariable*> variables_in_scope(const ptx::DebugFunction& debug, u32 instruction, u32 line) {
    const u32 owner = line != 0 ? debug.owner_at(instruction) : 0;
    std::vector<const ptx::DebugVariable*> found;
    for (const ptx::DebugVariable& variable : debug.variables) {
        const ptx::DebugScope& scope = debug.scopes[variable.scope];
        const bool elsewhere =
            variable.home.kind == ptx::Placement::Kind::symbol && !ptx::is_local_depot(variable.home.name);
        if (scope.owner != owner || !scope.holds(instruction) || elsewhere || is_compilers_name(variable.name))
            continue;
        const auto hidden = std::ranges::find(found, variable.name, &ptx::DebugVariable::name);
        if (hidden != found.end() && variable.line > line) continue;
        if (hidden != found.end()) found.erase(hidden);
        found.push_back(&variable);
    }
    std::ranges::stable_sort(
        found, {}, [](const ptx::DebugVariable* variable) { return variable->parameter ? 0 : variable->line; });
    return found;
}

const ptx::DebugFunction* frame_debug_info(const Kernel& kernel, const std::optional<StackFrame>& frame) {
    return frame && is_as_written(kernel, frame->function) ? debug_function(kernel, frame->function) : nullptr;
}

// `known` is what calls for other lanes of this step have worked out.
std::vector<Variable> variables_beside(const WarpView& warp, u32 lane, LaneMask others,
                                       std::optional<VariablePlaces>& known) {
    const Kernel& kernel = warp.kernel();
    const std::optional<StackFrame> frame = user_frame(kernel, warp.stack());
    const ptx::DebugFunction* debug = frame_debug_info(kernel, frame);
    if (debug == nullptr) return launch_parameters(warp, lane);
    const KernelFunction& code = kernel.functions[frame->function];
    VariablePlaces& places = known ? *known : known.emplace(kernel, code, *debug);
    const u32 line = kernel.info[frame->pc].where.line;
    const u32 now = instruction_after(warp, *frame);
    std::vector<Variable> found;
    for (const ptx::DebugVariable* variable : variables_in_scope(*debug, frame->pc - code.entry, line)) {
        Variable shown{.name = variable->name, .type = variable->type->name, .parameter = variable->parameter};
        if (places.has_value(*variable, now)) {
            const Value value = places.read(*variable, {warp, *frame, lane, now});
            shown.value = variable_text(warp, lane, value);
            const std::vector<std::byte> own = bytes_of_value(warp, lane, value);
            for (const u32 other : Lanes{others})
                shown.varies = shown.varies ||
                               own != bytes_of_value(warp, other, places.read(*variable, {warp, *frame, other, now}));
        }
        if (!shown.value.empty() || shown.parameter || variable->line <= line) found.push_back(std::move(shown));
    }
    // An argument that the kernel has not loaded yet, or never does.
    for (Variable& shown : found) {
        if (frame->function != 0 || !shown.parameter || !shown.value.empty() ||
            debug->owner_at(frame->pc - code.entry) != 0)
            continue;
        const ptx::DebugVariable* variable = places.find(shown.name, 0, 0, 0);
        for (const Variable& given : launch_parameters(warp, lane))
            if (given.name == shown.name && variable != nullptr &&
                (variable->moves.empty() || now < variable->moves[0].first.begin))
                shown.value = given.value;
    }
    return found;
}

}  // namespace

std::string variable_text(const WarpView& warp, u32 lane, const Value& value) {
    if (value.type == nullptr) return {};
    const SourceType& type = *value.type;
    const std::vector<std::byte> bytes = bytes_of_value(warp, lane, value);
    if (bytes.empty()) return {};
    const u64 bits = bits_of(bytes);
    if (type.is_integer()) return number_text(scalar_value(type, bits));
    if (type.kind == TypeKind::reference)
        return type.target->kind != TypeKind::reference
                   ? variable_text(warp, lane, {.type = type.target, .address = bits})
                   : "";
    if (const std::optional<Region> region = type.kind == TypeKind::pointer ? warp.region_near(bits) : std::nullopt)
        if (const Array array = describe_array(warp, *region); !array.name.empty()) return pointer_text(array, bits);
    std::vector<u64> extents;
    const ElementType element = element_type(innermost(type, extents));
    return extents.empty() ? value_text(element, bytes) : values_text(element, bytes);
}

std::vector<Variable> variables(const WarpView& warp, u32 lane) {
    std::optional<VariablePlaces> places;
    return variables_beside(warp, lane, warp.live(), places);
}

std::optional<VariableHome> variable_home(const WarpView& warp, u32 lane, std::string_view name) {
    const Kernel& kernel = warp.kernel();
    const std::vector<StackFrame> stack = warp.stack();
    const std::optional<StackFrame> frame = user_frame(kernel, stack);
    const ptx::DebugFunction* debug = frame_debug_info(kernel, frame);
    if (debug == nullptr) return std::nullopt;
    const KernelFunction& code = kernel.functions[frame->function];
    const auto in_scope = variables_in_scope(*debug, frame->pc - code.entry, kernel.info[frame->pc].where.line);
    const auto variable = std::ranges::find(in_scope, name, &ptx::DebugVariable::name);
    VariablePlaces places(kernel, code, *debug);
    const u32 now = instruction_after(warp, *frame);
    if (variable == in_scope.end() || !places.has_value(**variable, now)) return std::nullopt;
    const Value value = places.read(**variable, {warp, *frame, lane, now});
    VariableHome home{
        .depth = static_cast<u32>(stack.end() - std::ranges::find(stack, frame->frame, &StackFrame::frame) - 1),
        .address = value.address.value_or(0),
        .size = static_cast<u32>(value.type->size),
        .text = variable_text(warp, lane, value)};
    if (value.address) return home;
    const std::optional<u32> index = places.register_of(**variable, now);
    if (!index || code.frame.registers[*index] == FrameLayout::no_slot) return std::nullopt;
    home.slot = code.frame.registers[*index];
    return home;
}

std::vector<std::vector<Variable>> lane_variables(const WarpView& warp, LaneMask lanes) {
    std::optional<VariablePlaces> places;
    std::vector<std::vector<Variable>> found;
    for (const u32 lane : Lanes{lanes}) found.push_back(variables_beside(warp, lane, 0, places));
    return found;
}

}  // namespace warpchalk::inspect
