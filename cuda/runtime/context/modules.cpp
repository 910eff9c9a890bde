#include "cuda/runtime/context/modules.hpp"

#include <fmt/format.h>

#include "cuda/runtime/context/context.hpp"
#include "cuda/runtime/host/fatbinary.hpp"
#include "sim/base/error.hpp"
#include "sim/ptx/module_text.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::runtime {
namespace {

void load_module(Module& module, u32& programs) {
    host::LoadProgram load{.placed = module.managed_variables,
                           .skews_constants = true,
                           .may_make_streams = session().lines().abilities().makes_non_blocking_streams};
    for (const ModuleImage& image : module.images) load.modules.push_back(session().sources().completed(image));
    try {
        session().apply(std::move(load), {});
        module.program = programs++;
    } catch (const InputError& error) {
        module.problem = error.what();
    } catch (const Unsupported& error) {
        module.problem = error.what();
    }
}

[[noreturn]] void refuse_missing_ptx(const Module& module, const std::string& name) {
    if (!module.problem.empty()) throw Unsupported(module.problem);
    throw Unsupported(
        fmt::format("the program holds `{}` as machine code only, and the simulator runs PTX. Build it again with "
                    "`warpchalk nvcc` in place of nvcc, or give nvcc -arch=sm_90 and no -code.",
                    name));
}

}  // namespace

void Modules::add_ptx(Module& module, const void* fatbinary_wrapper) {
    session().lines().scan();
    all_loaded_ = false;
    try {
        for (ModuleImage& image : embedded_modules(fatbinary_wrapper)) {
            if (ptx::is_debug_build(image.ptx)) session().set_build(Build::as_written);
            module.images.push_back(std::move(image));
        }
    } catch (const Unsupported& error) {
        module.problem = error.what();
    }
}

Module& Modules::add(const void* fatbinary_wrapper) {
    add_ptx(modules_.emplace_back(), fatbinary_wrapper);
    return modules_.back();
}

Module& Modules::add_relocatable(const void* fatbinary_wrapper) {
    if (relocatable_ == nullptr) relocatable_ = &modules_.emplace_back();
    add_ptx(*relocatable_, fatbinary_wrapper);
    // A static constructor made a call before the last unit was registered, so all are loaded again.
    relocatable_->program.reset();
    relocatable_->problem.clear();
    return *relocatable_;
}

void Modules::add_kernel(const void* host_function, KernelHandle handle) {
    kernels_.insert({host_function, std::move(handle)});
}

void Modules::add_variable(const void* host_variable, VariableHandle handle) {
    VariableHandle& entry = variables_[host_variable];
    // A unit that only declares an array may not know its size.
    if (handle.size >= entry.size) entry = std::move(handle);
}

Address Modules::add_managed_variable(VariableHandle handle) {
    Address& address = handle.module->managed_variables[handle.symbol];
    if (address == 0)
        address = memory().allocate(std::max<u64>(handle.size, 1), Origin::managed_variable, handle.symbol);
    const Address placed = address;
    add_variable(pointer_to(placed), std::move(handle));
    return placed;
}

void Modules::load_all() {
    if (std::exchange(all_loaded_, true)) return;
    for (Module& module : modules_) {
        if (!module.program && module.problem.empty() && !module.images.empty()) load_module(module, programs_loaded_);
    }
}

void Modules::unload_all() {
    all_loaded_ = false;
    for (Module& module : modules_) module.program.reset();
    for (auto& [function, handle] : kernels_) handle = {handle.module, handle.symbol};
}

KernelHandle* Modules::find_kernel(const void* host_function) {
    const auto found = kernels_.find(host_function);
    return found == kernels_.end() ? nullptr : &found->second;
}

const VariableHandle* Modules::find_variable(const void* host_variable) const {
    const auto found = variables_.find(host_variable);
    return found == variables_.end() ? nullptr : &found->second;
}

const Kernel& Modules::kernel(const KernelHandle& handle) const {
    const std::optional<u32> index = handle.module->program;
    if (!index || !session().simulation().program(*index).find_function(handle.symbol)) {
        refuse_missing_ptx(*handle.module, ptx::function_name(handle.symbol));
    }
    return session().simulation().program(*index).kernel(handle.symbol);
}

Address Modules::address_of(const VariableHandle& handle) const {
    const std::optional<u32> index = handle.module->program;
    const auto variable = index ? session().simulation().program(*index).find_variable(handle.symbol) : std::nullopt;
    if (!variable) refuse_missing_ptx(*handle.module, ptx::variable_name(handle.symbol));
    return variable->address;
}

}  // namespace warpchalk::runtime
