#include "gui/model/registers/value_types.hpp"

#include <algorithm>
#include <set>

#include "sim/inspect/program_source.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::gui {
namespace {

using ExchangedPart = ExchangedType::Part;

std::span<const OpInfo> code_of_function(const Kernel& kernel, u32 function) {
    const KernelFunction& code = kernel.functions[function];
    return std::span(kernel.info).subspan(code.entry, code.source->instructions.size());
}

// Such as `__shfl_sync(unsigned, float, int, int)`. They have no debug information, but their symbols spell their
// parameters: a mask, and then the value.
std::optional<ptx::Type> value_type_of_intrinsic(std::string_view symbol) {
    using ptx::Type;
    constexpr std::array<std::pair<std::string_view, Type>, 10> spellings{{{"i", Type::s32},
                                                                           {"j", Type::u32},
                                                                           {"l", Type::s64},
                                                                           {"m", Type::u64},
                                                                           {"x", Type::s64},
                                                                           {"y", Type::u64},
                                                                           {"f", Type::f32},
                                                                           {"d", Type::f64},
                                                                           {"6__half", Type::f16},
                                                                           {"13__nv_bfloat16", Type::bf16}}};
    const std::string name(inspect::plain_name(ptx::function_name(symbol)));
    if (!name.starts_with("__") || !name.ends_with("_sync")) return std::nullopt;
    symbol.remove_prefix(std::min(symbol.find(name) + name.size(), symbol.size()));
    if (symbol.starts_with('E')) symbol.remove_prefix(1);
    for (const auto& [spelling, type] : spellings)
        if (symbol.starts_with('j') && symbol.substr(1).starts_with(spelling)) return type;
    return std::nullopt;
}

// The outermost call has the user's type. One that leaves the halves of 64 bits to others asks for the upper first.
void take_type_from_calls(const Kernel& kernel, const LaneExchange& exchange, ExchangedType& found) {
    for (const StackFrame& frame : exchange.stack) {
        const KernelFunction& function = kernel.functions[frame.function];
        const std::optional<ptx::Type> type = value_type_of_intrinsic(function.source->name);
        if (!type) continue;
        found.type = type_in_register(*type);
        if (found.type.size != sizeof(u64) || found.part != ExchangedPart::whole) continue;
        const auto before = code_of_function(kernel, frame.function).first(frame.pc - function.entry);
        const bool is_first = std::ranges::count(before, OpKind::call, &OpInfo::kind) == 0;
        found.part = is_first ? ExchangedPart::upper : ExchangedPart::lower;
    }
}

// The registers that moves join to these, in either direction.
std::set<Slot> joined_by_moves(std::span<const OpInfo> code, std::set<Slot> slots) {
    const auto is_known = [&](const OperandUse& use) { return use.is_register() && slots.contains(use.slot); };
    for (std::size_t known = 0; std::exchange(known, slots.size()) != slots.size();) {
        for (const OpInfo& info : code) {
            if (!info.is_move() ||
                (std::ranges::none_of(info.sources(), is_known) && std::ranges::none_of(info.writes, is_known)))
                continue;
            for (const std::span<const OperandUse> uses : {info.sources(), std::span(info.writes)})
                for (const OperandUse& use : uses)
                    if (use.is_register()) slots.insert(use.slot);
        }
    }
    return slots;
}

// By what else the code does with the value and with the result.
ExchangedType type_from_uses(const Kernel& kernel, const OpInfo& exchange) {
    const std::span<const OpInfo> code = code_of_function(kernel, exchange.function);
    const OperandUse& value = *exchange.read_as(OperandRole::exchanged);
    ExchangedType found{.type = {.size = ptx::size_of(value.type)}};
    for (const OpInfo& info : code) {
        if (info.operation != Operation::unpack || info.writes.size() != 2 || ptx::size_of(info.type) != 8) continue;
        if (info.writes[0].slot == value.slot) found.part = ExchangedPart::lower;
        if (info.writes[1].slot == value.slot) found.part = ExchangedPart::upper;
    }
    if (found.part != ExchangedPart::whole) found.type = type_in_register(ptx::Type::s64);
    const std::set<Slot> slots = joined_by_moves(code, {value.slot, exchange.writes.front().slot});
    const std::vector<ptx::Register>& registers = kernel.functions[exchange.function].source->registers;
    for (const OpInfo& info : code) {
        for (const std::span<const OperandUse> uses : {info.sources(), std::span(info.writes)}) {
            for (const OperandUse& use : uses) {
                if (!use.is_register() || !slots.contains(use.slot)) continue;
                for (const ptx::Type type : {registers[use.operand->index].type, use.type}) {
                    const bool fits = ptx::size_of(type) == found.type.size ||
                                      (ptx::size_of(type) == 2 && found.type.size == sizeof(u32));
                    if (ptx::is_float(type) && fits) return {type_in_register(type), found.part};
                }
            }
        }
    }
    return found;
}

}  // namespace

inspect::ElementType type_in_register(ptx::Type type) {
    using ptx::Type;
    static const std::map<Type, std::string_view> names{{Type::pred, "bool"},
                                                        {Type::u8, "unsigned char"},
                                                        {Type::u16, "unsigned short"},
                                                        {Type::u32, "unsigned int"},
                                                        {Type::u64, "unsigned long long"},
                                                        {Type::s8, "char"},
                                                        {Type::s16, "short"},
                                                        {Type::s32, "int"},
                                                        {Type::s64, "long long"},
                                                        {Type::f16, "half"},
                                                        {Type::tf32, "float"},
                                                        {Type::f32, "float"},
                                                        {Type::bf16, "__nv_bfloat16"},
                                                        {Type::f64, "double"}};
    const auto name = names.find(type);
    return name != names.end() ? inspect::element_type(*inspect::find_builtin(name->second))
                               : inspect::ElementType{.size = ptx::size_of(type)};
}

ExchangedType exchanged_type(const Kernel& kernel, const LaneExchange& exchange) {
    const OpInfo& info = kernel.info[exchange.pc()];
    const ptx::Type brought = info.read_as(OperandRole::exchanged)->type;
    if (brought == ptx::Type::pred) return {type_in_register(ptx::Type::u32)};
    ExchangedType found = type_from_uses(kernel, info);
    take_type_from_calls(kernel, exchange, found);
    if (ptx::size_of(brought) == sizeof(u64)) found.part = ExchangedPart::whole;
    return found;
}

}  // namespace warpchalk::gui
