#include "sim/analysis/objects/local_variables.hpp"

#include <algorithm>

#include "sim/inspect/program_source.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk {
namespace {

// The file of the function, inlined or not, that has the scope. Empty if that is a library's.
std::string users_file_of(const Kernel& kernel, const KernelFunction& function, const ptx::DebugScope& owner) {
    for (const ptx::CodeRange& range : owner.ranges) {
        if (range.begin >= std::min<std::size_t>(range.end, function.source->instructions.size())) continue;
        const OpInfo& info = kernel.info[function.entry + range.begin];
        return info.in_library ? "" : info.where.file;
    }
    return {};
}

}  // namespace

bool LocalVariable::holds_records() const {
    std::vector<u64> extents;
    return inspect::innermost(*debug->type, extents).kind == inspect::TypeKind::record;
}

inspect::Array LocalVariable::as_array() const {
    inspect::Array array{
        .name = debug->name, .space = Space::local, .bytes = debug->type->size, .declared_at = declared_at};
    array.element = inspect::element_type(inspect::innermost(*debug->type, array.extents));
    array.scalar = array.extents.empty();
    if (array.extents.size() == 1) array.extents.clear();
    return array;
}

LocalVariables::LocalVariables(const Kernel& kernel) : kernel_(kernel), functions_(kernel.functions.size()) {
    for (u32 index = 0; index < kernel.functions.size(); ++index) {
        const KernelFunction& function = kernel.functions[index];
        if (!kernel.info[function.entry].where.known() || !inspect::is_as_written(kernel, index)) continue;
        const ptx::DebugFunction* debug = inspect::debug_function(kernel, index);
        if (debug == nullptr) continue;
        for (const ptx::DebugVariable& variable : debug->variables) {
            const ptx::DebugScope& scope = debug->scopes[variable.scope];
            const LocalVariable local{
                &variable, &scope, index, {users_file_of(kernel, function, debug->scopes[scope.owner]), variable.line}};
            if (local.declared_at.file.empty() || (local.is_in_memory() && !ptx::is_local_depot(variable.home.name)))
                continue;
            any_in_memory_ = any_in_memory_ || local.is_in_memory();
            functions_[index].push_back(local);
        }
    }
}

std::map<u32, std::vector<const LocalVariable*>> LocalVariables::by_register(u32 function) const {
    std::map<std::string_view, std::vector<const LocalVariable*>> by_name;
    for (const LocalVariable& variable : functions_[function]) {
        by_name[variable.debug->home.name].push_back(&variable);
        for (const auto& [range, place] : variable.debug->moves) by_name[place.name].push_back(&variable);
    }
    std::map<u32, std::vector<const LocalVariable*>> held;
    const std::vector<ptx::Register>& registers = kernel_.functions[function].source->registers;
    for (u32 index = 0; index < registers.size(); ++index)
        if (const auto found = by_name.find(registers[index].name); found != by_name.end()) held[index] = found->second;
    return held;
}

u64 LocalVariables::depot_offset(const Region& region, Address address) const {
    return kernel_.local_arrays[region.id].offset_in_symbol + (address - region.begin);
}

const LocalVariable* LocalVariables::at(const Region& region, Address address) const {
    const LocalArray& array = kernel_.local_arrays[region.id];
    if (!ptx::is_local_depot(array.symbol)) return nullptr;
    const u64 offset = depot_offset(region, address);
    for (const LocalVariable& variable : functions_[array.function])
        if (variable.is_in_memory() && offset - variable.offset() < variable.debug->type->size) return &variable;
    return nullptr;
}

bool is_frame_pointer(const ptx::Function& function, const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::reg && function.registers[operand.index].name == "%SP";
}

}  // namespace warpchalk
