#include "sim/machine/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "sim/base/error.hpp"
#include "sim/machine/global_memory.hpp"
#include "sim/machine/kernel.hpp"
#include "sim/ptx/parser.hpp"

namespace warpchalk {
namespace {

constexpr u32 function_module_shift = 28;
constexpr u32 function_spacing = 16;
// Marks the address of a function that the optimised build lacks.
constexpr u64 only_as_written = u64{1} << (function_module_shift - 1);

bool is_defined(const ptx::Variable& variable) {
    return variable.linkage != ptx::Linkage::external || (variable.space == Space::shared && variable.size == 0);
}

bool lies_in_global_memory(const ptx::Variable& variable) {
    return is_defined(variable) && (variable.space == Space::global || variable.space == Space::constant);
}

Address allocate_at(Address address, const ptx::Variable& variable, GlobalMemory& memory) {
    const AllocationKind kind = variable.space == Space::constant ? AllocationKind::constant : AllocationKind::variable;
    return memory.allocate({.address = address, .size = variable.size, .kind = kind, .name = variable.name}).address;
}

Address allocate_variable(const Program::VariableRef& reference, GlobalMemory& memory) {
    const ptx::Variable& variable = *reference.variable;
    return allocate_at(memory.plan_variable(reference.skew + variable.size) + reference.skew, variable, memory);
}

// The compiler numbers its own tables anew in each build, so the name alone is not enough.
bool is_same_variable(const ptx::Variable& a, const ptx::Variable& b) {
    return a.space == b.space && a.size == b.size && a.initial == b.initial;
}

}  // namespace

struct Program::Symbols {
    std::map<std::string_view, const ptx::Function*> functions;
    std::map<std::string_view, VariableRef> variables;
    std::vector<VariableRef> stored;   // Those that this module gives their first value, in order.
    std::map<u32, std::string> files;  // The user's, by their number in `.loc`.
};

struct Program::Cache {
    std::mutex mutex;
    std::map<const ptx::Function*, std::unique_ptr<Kernel>> kernels;
    std::map<u32, std::optional<ptx::Module>> debug_modules;
};

Program::Program(std::vector<ModuleImage> images, Sources sources, const Machine& machine, GlobalMemory& memory,
                 const std::map<std::string, Address>& placed, bool skews_constants, KernelDecoder decode)
    : images_(std::move(images)),
      sources_(std::move(sources)),
      machine_(machine),
      decode_(decode),
      cache_(std::make_unique<Cache>()) {
    for (const ModuleImage& image : images_) modules_.push_back(ptx::parse(image.ptx));
    symbols_.resize(modules_.size());
    for (u32 module = 0; module < modules_.size(); ++module) index_symbols(module);
    place_variables(memory, placed, skews_constants);
    for (const Symbols& symbols : symbols_)
        for (const VariableRef& variable : symbols.stored) initialise(variable, memory);
}

Program::Program(const Program& optimised, KernelDecoder decode)
    : sources_(optimised.sources_),
      machine_(optimised.machine_),
      decode_(decode),
      cache_(std::make_unique<Cache>()),
      optimised_(&optimised) {
    for (const ModuleImage& image : optimised.images_) {
        images_.push_back({.ptx = image.debug_ptx.empty() ? image.ptx : image.debug_ptx});
        modules_.push_back(ptx::parse(images_.back().ptx));
    }
    symbols_.resize(modules_.size());
    for (u32 module = 0; module < modules_.size(); ++module) index_symbols(module);
    share_variables();
}

Program::~Program() = default;

void Program::index_symbols(u32 module) {
    Symbols& symbols = symbols_[module];
    for (const ptx::Function& function : modules_[module].functions) symbols.functions[function.name] = &function;
    for (const ptx::Variable& variable : modules_[module].variables)
        symbols.variables[variable.name] = {module, &variable};
    for (const auto& [number, path] : modules_[module].files) {
        const auto source = std::ranges::find(sources_, path, &SourceFile::path);
        if (source != sources_.end()) symbols.files[number] = source->name;
    }
}

void Program::place_variables(GlobalMemory& memory, const std::map<std::string, Address>& placed,
                              bool skews_constants) {
    constexpr u64 skew_unit = 4096;
    u64 next_skew = skew_unit;
    std::map<std::string_view, Address> linked;
    for (u32 module = 0; module < modules_.size(); ++module) {
        for (const ptx::Variable& variable : modules_[module].variables) {
            if (!lies_in_global_memory(variable)) continue;
            VariableRef& reference = symbols_[module].variables[variable.name];
            const bool internal = variable.linkage == ptx::Linkage::internal;
            if (const auto earlier = linked.find(variable.name); !internal && earlier != linked.end()) {
                reference.address = earlier->second;
                continue;
            }
            if (skews_constants && variable.space == Space::constant)
                reference.skew = std::exchange(next_skew, next_skew + round_up(variable.size + skew_unit, skew_unit));
            const auto given = placed.find(variable.name);
            reference.address = given != placed.end() ? given->second : allocate_variable(reference, memory);
            if (!internal) linked[variable.name] = reference.address;
            symbols_[module].stored.push_back(reference);
        }
    }
}

void Program::share_variables() {
    // Beyond the optimised build's variables, in the low 32 bits too.
    constexpr u64 gap = u64{1} << 16;
    Address next = heap_addresses_begin - (u64{3} << 30);
    for (u32 module = 0; module < modules_.size(); ++module) {
        for (auto& [name, reference] : symbols_[module].variables) {
            if (!lies_in_global_memory(*reference.variable)) continue;
            const std::optional<VariableRef> twin = optimised_->find_variable(name, module);
            if (twin && is_same_variable(*twin->variable, *reference.variable)) {
                reference.address = twin->address;
                continue;
            }
            reference.address = std::exchange(next, next + round_up(reference.variable->size + gap, gap));
            symbols_[module].stored.push_back(reference);
        }
    }
}

void Program::lend_variables(GlobalMemory& memory) const {
    if (optimised_ == nullptr) return;
    for (const Symbols& symbols : symbols_) {
        for (const VariableRef& variable : symbols.stored) {
            allocate_at(variable.address, *variable.variable, memory);
            initialise(variable, memory);
        }
    }
}

std::vector<Region> Program::constants() const {
    std::vector<Region> regions = optimised_ != nullptr ? optimised_->constants() : std::vector<Region>{};
    for (const Symbols& symbols : symbols_)
        for (const VariableRef& each : symbols.stored)
            if (each.variable->space == Space::constant)
                regions.push_back({Space::constant, each.address, each.variable->size});
    return regions;
}

void Program::initialise(const VariableRef& variable, GlobalMemory& memory) const {
    const ptx::Variable& declared = *variable.variable;
    bool fits = memory.write(variable.address, declared.initial);
    for (const ptx::Relocation& relocation : declared.relocations) {
        Address address = 0;
        if (const std::optional<VariableRef> target = find_variable(relocation.symbol, variable.module)) {
            address = target->address;
        } else if (const std::optional<FunctionRef> function = find_function(relocation.symbol, variable.module)) {
            address = address_of(*function);
        }
        address += static_cast<u64>(relocation.addend);
        std::span<const std::byte> bytes = std::as_bytes(std::span(&address, 1));
        if (relocation.byte) bytes = bytes.subspan(*relocation.byte % sizeof address, 1);
        fits = memory.write(variable.address + relocation.offset, bytes) && fits;
    }
    if (!fits) throw InputError(fmt::format("the first value of {} does not fit its memory", declared.name));
}

void Program::reload(GlobalMemory& memory) const {
    for (const Symbols& symbols : symbols_) {
        for (const VariableRef& variable : symbols.stored) {
            // Addresses are handed out in the same order as before.
            if (!memory.region_holding(variable.address, variable.variable->size)) allocate_variable(variable, memory);
            initialise(variable, memory);
        }
    }
}

const ptx::Module* Program::debug_module(u32 module) const {
    if (images_[module].debug_ptx.empty()) return modules_[module].debug ? &modules_[module] : nullptr;
    const std::scoped_lock lock(cache_->mutex);
    const auto [place, added] = cache_->debug_modules.try_emplace(module);
    if (added) {
        try {
            place->second = ptx::parse(images_[module].debug_ptx);
        } catch (const std::runtime_error&) {
            // It only supplies names, so the run goes on without them.
            return nullptr;
        }
    }
    return place->second ? &*place->second : nullptr;
}

std::optional<Program::FunctionRef> Program::find_function(std::string_view name, u32 module) const {
    std::optional<FunctionRef> declared;
    for (u32 step = 0; step < symbols_.size(); ++step) {
        const auto candidate = static_cast<u32>((module + step) % symbols_.size());
        const auto found = symbols_[candidate].functions.find(name);
        if (found == symbols_[candidate].functions.end()) continue;
        if (found->second->has_body) return FunctionRef{candidate, found->second};
        if (!declared) declared = FunctionRef{candidate, found->second};
    }
    return declared;
}

std::optional<Program::VariableRef> Program::find_variable(std::string_view name, u32 module) const {
    for (u32 step = 0; step < symbols_.size(); ++step) {
        const Symbols& symbols = symbols_[(module + step) % symbols_.size()];
        const auto found = symbols.variables.find(name);
        if (found != symbols.variables.end() && is_defined(*found->second.variable)) return found->second;
    }
    return std::nullopt;
}

Address Program::address_of(FunctionRef function) const {
    if (optimised_ != nullptr)
        if (const std::optional<FunctionRef> twin = optimised_->find_function(function.function->name, function.module))
            return optimised_->address_of(*twin);
    const auto index = static_cast<u64>(function.function - modules_[function.module].functions.data());
    return function_window + (u64{function.module} << function_module_shift) + index * function_spacing +
           (optimised_ != nullptr ? only_as_written : 0);
}

std::optional<Program::FunctionRef> Program::function_at(Address address) const {
    if (optimised_ != nullptr && (address & only_as_written) == 0) {
        const std::optional<FunctionRef> twin = optimised_->function_at(address);
        return twin ? find_function(twin->function->name, twin->module) : std::nullopt;
    }
    if (optimised_ != nullptr) address -= only_as_written;
    const u64 module = (address - function_window) >> function_module_shift;
    const u64 index = (address & ((u64{1} << function_module_shift) - 1)) / function_spacing;
    if (module >= modules_.size() || index >= modules_[module].functions.size() || address % function_spacing != 0)
        return std::nullopt;
    return FunctionRef{static_cast<u32>(module), &modules_[module].functions[index]};
}

const Kernel& Program::kernel(std::string_view name) const {
    const std::optional<FunctionRef> entry = find_function(name);
    if (!entry) throw InputError(fmt::format("the program has no kernel {}", name));
    return kernel(*entry);
}

const Kernel& Program::kernel(FunctionRef entry) const {
    if (!entry.function->is_kernel || !entry.function->has_body)
        throw InputError(fmt::format("{} is not a kernel that the program defines", entry.function->name));
    const std::scoped_lock lock(cache_->mutex);
    std::unique_ptr<Kernel>& decoded = cache_->kernels[entry.function];
    if (!decoded) decoded = decode_(*this, entry);
    return *decoded;
}

bool Program::is_user_file(u32 module, u32 file) const {
    return symbols_[module].files.contains(file);
}

SourceLine Program::user_line(u32 module, u32 location) const {
    const std::vector<ptx::Location>& locations = modules_[module].locations;
    for (; location != 0; location = locations[location].inlined_at) {
        const ptx::Location& place = locations[location];
        const auto file = symbols_[module].files.find(place.file);
        if (file != symbols_[module].files.end() && place.line != 0) return {file->second, place.line, place.column};
    }
    return {};
}

}  // namespace warpchalk
