#include "sim/analysis/common/array_words.hpp"

#include <fmt/format.h>

#include "sim/analysis/common/source_text.hpp"
#include "sim/base/paths.hpp"
#include "sim/inspect/kernel_names.hpp"
#include "sim/inspect/program_source.hpp"

namespace warpchalk {
namespace {

// Only a declaration in the kernel's own file is found.
SourceLine variable_declaration(const Launch& launch, std::string_view symbol, std::string_view name) {
    const Kernel& kernel = *launch.kernel;
    const ptx::DebugVariable* variable = inspect::debug_global(*kernel.program, kernel.functions[0].module, symbol);
    if (variable == nullptr || name.empty()) return {};
    const SourceLine where{kernel.info[0].where.file, variable->line};
    return code_at(launch, where).has(name) ? where : SourceLine{};
}

}  // namespace

bool is_scenario_buffer(const inspect::Array& array) {
    return has_extension(array.declared_at.file, ".toml");
}

inspect::Array array_in(const Launch& launch, const Region& region, const GlobalMemory& memory) {
    if (region.space != Space::global && region.space != Space::constant)
        return inspect::describe_array(launch, region, nullptr);
    const Allocation& allocation = memory.allocations()[region.id];
    inspect::Array array = inspect::describe_as_in_kernel(launch, region, allocation);
    if (allocation.kind == AllocationKind::constant || allocation.kind == AllocationKind::variable)
        array.declared_at = variable_declaration(launch, allocation.name, array.name);
    return array;
}

std::string_view verb_of(AccessKind kind) {
    if (kind == AccessKind::atomic) return "atomically updates";
    return kind == AccessKind::load ? "reads" : "writes";
}

void add_allocation_site(Finding& finding, const inspect::Array& array) {
    if (!array.declared_at.known()) return;
    const bool allocated =
        array.space == Space::global && (array.begin < variable_addresses_begin || array.begin >= heap_addresses_begin);
    finding.related.push_back({array.declared_at, fmt::format("{}{} is {} here.", allocated ? "the memory for " : "",
                                                              array.name.empty() ? "the array" : array.name,
                                                              allocated ? "allocated" : "declared")});
}

std::string element_type_text(const inspect::Array& array) {
    return array.element.name.empty() ? "..." : array.element.name;
}

}  // namespace warpchalk
