// The device code that the program registers as it starts, with the host's handles for its kernels and variables.
#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/machine/kernel.hpp"

namespace warpchalk::runtime {

// What becomes one Program: a translation unit, or all that were compiled with -rdc.
struct Module {
    std::vector<ModuleImage> images;
    std::map<std::string, Address> managed_variables;
    std::optional<u32> program;
    std::string problem;  // Why it cannot be loaded. That matters only if it is used.
};

struct KernelHandle {
    Module* module = nullptr;
    std::string symbol;
    std::optional<u32> dynamic_shared_limit;  // If the program has set one.
    int carve_out = cudaSharedmemCarveoutDefault;
    cudaFuncCache cache = cudaFuncCachePreferNone;
};

struct VariableHandle {
    Module* module = nullptr;
    std::string symbol;
    u64 size = 0;
};

class Modules {
public:
    Module& add(const void* fatbinary_wrapper);
    // Joins those before it.
    Module& add_relocatable(const void* fatbinary_wrapper);
    void add_kernel(const void* host_function, KernelHandle handle);
    void add_variable(const void* host_variable, VariableHandle handle);
    // Gives where the host finds it.
    Address add_managed_variable(VariableHandle handle);

    void load_all();
    // So that variables start afresh at the next call.
    void unload_all();

    // Null if the address is not that of a kernel, or of a variable as the host names it.
    KernelHandle* find_kernel(const void* host_function);
    const VariableHandle* find_variable(const void* host_variable) const;

    const std::map<const void*, KernelHandle>& kernels() const { return kernels_; }
    bool is_relocatable(const Module& module) const { return &module == relocatable_; }

    // These throw Unsupported if the program holds no PTX for it.
    const Kernel& kernel(const KernelHandle& handle) const;
    Address address_of(const VariableHandle& handle) const;

private:
    void add_ptx(Module& module, const void* fatbinary_wrapper);

    std::deque<Module> modules_;
    Module* relocatable_ = nullptr;
    u32 programs_loaded_ = 0;
    bool all_loaded_ = true;
    std::map<const void*, KernelHandle> kernels_;
    std::map<const void*, VariableHandle> variables_;
};

inline cudaError_t unknown_kernel_error(const void* function) {
    return function == nullptr ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle;
}

}  // namespace warpchalk::runtime
