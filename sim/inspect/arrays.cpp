#include "sim/inspect/arrays.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/wording.hpp"
#include "sim/inspect/pointer_search.hpp"
#include "sim/inspect/source_bindings.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::inspect {
namespace {

// A pointer that a launch was given, perhaps inside a record.
struct PointerArgument {
    std::string name;
    Address value = 0;
    const SourceType* pointee = nullptr;
};

std::vector<PointerArgument> pointer_arguments(const Launch& launch) {
    constexpr u32 most_parts = 512;
    std::vector<PointerArgument> found;
    const auto add = [&](const ValuePart& pointer, Address value) {
        found.push_back({pointer.name, value, pointer.type->target});
    };
    const std::vector<const ptx::DebugVariable*> parameters = debug_parameters(*launch.kernel);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        const std::span<const std::byte> bytes = argument_bytes(launch, index);
        if (const ptx::DebugVariable* parameter = parameters[index]) {
            PointerSearch(most_parts).in_value({parameter->name, parameter->name, parameter->type, true}, bytes, add);
        } else if (bytes.size() == sizeof(Address)) {
            found.push_back({.value = bits_of(bytes)});
        }
    }
    return found;
}

bool points_into(const Allocation& allocation, Address address) {
    return address - allocation.address <= allocation.size;
}

// The latest, where an address has been used again.
const Allocation* allocation_holding(std::span<const Allocation> allocations, Address address) {
    for (auto allocation = allocations.rbegin(); allocation != allocations.rend(); ++allocation)
        if (points_into(*allocation, address)) return &*allocation;
    return nullptr;
}

// The name of a string literal, or of a table that the compiler made, is none of the user's.
std::string users_variable_name(std::string_view symbol) {
    const bool made_up = symbol.find('$') != std::string_view::npos && !symbol.starts_with("_Z");
    return made_up || symbol.starts_with("__unnamed") || symbol.starts_with("_ZTV") ? "" : ptx::variable_name(symbol);
}

void set_declared_type(Array& array, const SourceType& type) {
    std::vector<u64> extents;
    array.element = element_type(innermost(type, extents));
    array.scalar = extents.empty();
    if (extents.size() < 2 || array.element.size == 0) return;
    // The whole size settles any one extent that could not be worked out.
    u64 known = array.element.size;
    for (const u64 extent : extents) known *= std::max<u64>(extent, 1);
    const auto missing = std::ranges::count(extents, u64{0});
    if (missing == 1 && known != 0) *std::ranges::find(extents, u64{0}) = array.bytes / known;
    if (missing == 1 || (missing == 0 && known == array.bytes)) array.extents = std::move(extents);
}

// Extents that do not fit the size, as in a damaged recording, are left out.
void set_padded_rows(Array& array, std::vector<u64> extents) {
    if (extents.empty() || array.element.size == 0) return;
    u64 row = array.bytes / array.element.size;
    for (const u64 extent : std::span(extents).first(extents.size() - 1)) {
        if (extent == 0 || row % extent != 0) return;
        row /= extent;
    }
    if (extents.back() == 0 || extents.back() > row) return;
    array.row_padding = row - extents.back();
    extents.back() = row;
    if (extents.size() > 1) array.extents = std::move(extents);
}

void name_by_arguments(Array& array, const Launch& launch, const Allocation& allocation) {
    std::vector<PointerArgument> pointers = pointer_arguments(launch);
    std::erase_if(pointers, [&](const PointerArgument& pointer) {
        return !pointer.pointee || !points_into(allocation, pointer.value);
    });
    if (pointers.empty()) return;
    array.read_only = array.read_only || std::ranges::all_of(pointers, [](const PointerArgument& pointer) {
                          return pointer.pointee->is_const;
                      });
    const PointerArgument& lowest = *std::ranges::min_element(pointers, {}, &PointerArgument::value);
    if (array.name.empty()) {
        array.name = lowest.name;
        array.origin = lowest.value;
    }
    if (array.element.size != 0) return;
    const SourceType rows = ptx::array_of(*lowest.pointee, 0);
    set_declared_type(array, rows);
}

void name_by_symbol(Array& array, const Launch& launch, const std::string& symbol) {
    const Program& program = *launch.kernel->program;
    const auto variable = program.find_variable(symbol, launch.kernel->functions[0].module);
    if (!variable || variable->address != array.begin) return;
    array.name = users_variable_name(symbol);
    array.scalar = variable->variable->size == ptx::size_of(variable->variable->type);
    if (const ptx::DebugVariable* debug = debug_global(program, variable->module, symbol))
        set_declared_type(array, *debug->type);
}

Array describe_shared(const Launch& launch, u32 id, ProgramSource& source) {
    const Kernel& kernel = *launch.kernel;
    const SharedArray& shared = kernel.shared_arrays[id];
    Array array{.name = users_variable_name(shared.symbol),
                .space = Space::shared,
                .id = id,
                .begin = shared.address,
                .bytes = launch.shared_region(id).size,
                .origin = shared.address};
    const CodeContext context{kernel.functions[0].module,
                              shared.dynamic ? kernel.name : ptx::function_name(shared.symbol)};
    const ptx::DebugVariable* debug = debug_global(source.program(), context.module, shared.symbol);
    const SourceType* type = debug != nullptr ? debug->type : nullptr;
    const Declaration* declaration = source.declaration_of(shared.symbol, Declaration::Kind::shared);
    if (declaration != nullptr) {
        array.declared_at = {source.range_of(declaration->token, declaration->token).file,
                             source.line_of(*declaration)};
        array.scalar = declaration->type.extents.empty();
        if (type == nullptr) type = SourceBindings(source, context, launch, std::nullopt).type(declaration->type);
    }
    if (type != nullptr) set_declared_type(array, *type);
    return array;
}

bool is_in_depot(const ptx::DebugVariable& variable) {
    return variable.home.kind == ptx::Placement::Kind::symbol && ptx::is_local_depot(variable.home.name);
}

// The optimiser lays out the depot anew, and merges those of the functions that it inlines. A name is given only if
// one array, among all that could be here, has this size.
const ptx::DebugVariable* optimised_local(const Kernel& kernel, const LocalArray& local) {
    const ptx::DebugFunction* own = debug_function(kernel, local.function);
    if (own == nullptr) return nullptr;
    const ptx::Module& module = *kernel.program->debug_module(kernel.functions[local.function].module);
    std::vector<const ptx::DebugVariable*> fitting;
    for (const auto& [index, function] : module.debug->names().functions) {
        if (&function != own && (index >= module.functions.size() || module.functions[index].is_kernel)) continue;
        for (const ptx::DebugVariable& variable : function.variables)
            if (is_in_depot(variable) && !variable.type->is_scalar() && local.size - variable.type->size < 16)
                fitting.push_back(&variable);
    }
    return fitting.size() == 1 && fitting[0]->type->kind == TypeKind::array ? fitting[0] : nullptr;
}

void name_local(Array& array, const Kernel& kernel, const LocalArray& local) {
    // A depot that has been split into parts is not itself any one variable.
    for (const LocalArray& part : kernel.local_arrays)
        if (part.function == local.function && part.symbol == local.symbol &&
            part.offset_in_symbol == local.offset_in_symbol && part.size < local.size)
            return;
    const ptx::DebugVariable* found = nullptr;
    if (!is_as_written(kernel, local.function)) {
        found = optimised_local(kernel, local);
    } else if (const ptx::DebugFunction* debug = debug_function(kernel, local.function)) {
        for (const ptx::DebugVariable& variable : debug->variables)
            if (is_in_depot(variable) && variable.home.name == local.symbol &&
                variable.home.value == local.offset_in_symbol && !found)
                found = &variable;
    }
    if (found == nullptr) return;
    array.name = found->name;
    array.bytes = std::min(array.bytes, found->type->size);
    const SourceLine& entry = kernel.info[kernel.functions[local.function].entry].where;
    if (entry.known() && found->line >= entry.line) array.declared_at = {entry.file, found->line};
    set_declared_type(array, *found->type);
}

void collect_symbols(const ptx::Operand& operand, std::vector<std::string_view>& symbols) {
    if (operand.kind == ptx::Operand::Kind::symbol && std::ranges::count(symbols, operand.name) == 0)
        symbols.emplace_back(operand.name);
    for (const ptx::Operand& element : operand.elements) collect_symbols(element, symbols);
}

std::string extent_argument_text(Dim3 extent) {
    return (extent.y == 1 && extent.z == 1 ? "" : "dim3") + dim3_text(extent);
}

Array array_for(const Launch& launch, std::span<const Allocation> allocations, const Allocation& allocation) {
    const auto id = static_cast<u32>(&allocation - allocations.data());
    return describe_array(launch, {Space::global, allocation.address, allocation.size, id}, &allocation);
}

std::string argument_text(const Launch& launch, std::span<const Allocation> allocations,
                          const ptx::DebugVariable* parameter, std::span<const std::byte> bytes) {
    const bool may_point =
        parameter != nullptr ? parameter->type->kind == TypeKind::pointer : bytes.size() == sizeof(Address);
    if (const Allocation* allocation = may_point ? allocation_holding(allocations, bits_of(bytes)) : nullptr) {
        const Array array = array_for(launch, allocations, *allocation);
        if (!array.name.empty()) return pointer_text(array, bits_of(bytes));
    }
    if (parameter == nullptr) return value_text(ElementType{}, bytes);
    const SourceType& type = *parameter->type;
    if (type.is_integer()) return number_text(scalar_value(type, bits_of(bytes)));
    ElementType shown = element_type(type);
    // The addresses within a record say less than its name does.
    const bool has_pointers = std::ranges::any_of(
        shown.fields, [](const Field& field) { return field.type.kind == ElementType::Kind::pointer; });
    return has_pointers ||
                   (type.kind == TypeKind::record && shown.fields.empty() && shown.kind == ElementType::Kind::record)
               ? parameter->name
               : value_text(shown, bytes);
}

}  // namespace

Array describe_allocation(const Allocation& allocation, u32 id) {
    const bool constant = allocation.kind == AllocationKind::constant;
    const bool is_symbol = constant || allocation.kind == AllocationKind::variable;
    Array array{.name = is_symbol ? users_variable_name(allocation.name) : allocation.name,
                .space = constant ? Space::constant : Space::global,
                .id = id,
                .begin = allocation.address,
                .bytes = allocation.size,
                .origin = allocation.address,
                .element = builtin_type(allocation.element_type).value_or(ElementType{}),
                .read_only = constant,
                .declared_at = allocation.allocated_at,
                .freed = allocation.freed,
                .freed_at = allocation.freed_at};
    set_padded_rows(array, allocation.extents);
    return array;
}

Array describe_array(const Launch& launch, const Region& region, const Allocation* allocation) {
    const Kernel& kernel = *launch.kernel;
    if (allocation != nullptr) {
        Array array = describe_allocation(*allocation, region.id);
        if (!allocation->name.empty()) name_by_symbol(array, launch, allocation->name);
        name_by_arguments(array, launch, *allocation);
        const ptx::DebugNames* names =
            array.element.size == 0 ? debug_names(*kernel.program, kernel.functions[0].module) : nullptr;
        if (names == nullptr || allocation->element_type.empty()) return array;
        const auto named = names->types.find(allocation->element_type);
        if (named != names->types.end() && named->second != nullptr) array.element = element_type(*named->second);
        return array;
    }
    if (region.space == Space::shared && region.id < kernel.shared_arrays.size()) {
        ProgramSource source(*kernel.program);
        return describe_shared(launch, region.id, source);
    }
    Array array{
        .space = region.space, .id = region.id, .begin = region.begin, .bytes = region.size, .origin = region.begin};
    if (region.space == Space::local && region.id < kernel.local_arrays.size())
        name_local(array, kernel, kernel.local_arrays[region.id]);
    return array;
}

Array describe_array(const WarpView& warp, const Region& region) {
    const bool allocated = region.space == Space::global || region.space == Space::constant;
    return describe_array(warp.launch(), region, allocated ? &warp.allocation(region.id) : nullptr);
}

std::vector<Array> launch_arrays(const Launch& launch, std::span<const Allocation> allocations) {
    std::vector<Address> addresses;
    for (const PointerArgument& pointer : pointer_arguments(launch)) addresses.push_back(pointer.value);
    for (const KernelFunction& function : launch.kernel->functions) {
        std::vector<std::string_view> symbols;
        for (const ptx::Instruction& instruction : function.source->instructions)
            for (const ptx::Operand& operand : instruction.operands) collect_symbols(operand, symbols);
        for (const std::string_view symbol : symbols)
            if (const auto variable = launch.kernel->program->find_variable(symbol, function.module);
                variable && !users_variable_name(symbol).empty())
                addresses.push_back(variable->address);
    }
    std::vector<Array> arrays;
    for (const Address address : addresses) {
        const Allocation* allocation = allocation_holding(allocations, address);
        if (allocation != nullptr && std::ranges::count(arrays, allocation->address, &Array::begin) == 0)
            arrays.push_back(array_for(launch, allocations, *allocation));
    }
    return arrays;
}

std::vector<Array> shared_arrays(const Launch& launch) {
    std::vector<Array> arrays;
    if (launch.kernel->shared_arrays.empty()) return arrays;
    ProgramSource source(*launch.kernel->program);
    for (u32 id = 0; id < launch.kernel->shared_arrays.size(); ++id)
        arrays.push_back(describe_shared(launch, id, source));
    return arrays;
}

std::string pointer_text(const Array& array, Address address) {
    if (address == array.origin && !array.scalar) return array.name;
    const bool whole = (address - array.origin) % array.element_size(1) == 0;
    if (array.element.size == 0 || !whole)
        return fmt::format("{} + {} bytes", array.name, static_cast<s64>(address - array.origin));
    return "&" + element_name(array, address, 0);
}

std::string launch_text(const Launch& launch, std::span<const Allocation> allocations) {
    std::string text = fmt::format("{}<<<{}, {}", launch.kernel->name, extent_argument_text(launch.grid),
                                   extent_argument_text(launch.block));
    if (launch.dynamic_shared_bytes != 0) text += fmt::format(", {}", launch.dynamic_shared_bytes);
    text += ">>>(";
    const std::vector<const ptx::DebugVariable*> parameters = debug_parameters(*launch.kernel);
    for (std::size_t index = 0; index < parameters.size(); ++index)
        text += (index != 0 ? ", " : "") +
                argument_text(launch, allocations, parameters[index], argument_bytes(launch, index));
    return text + ")";
}

}  // namespace warpchalk::inspect
