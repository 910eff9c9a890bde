// A scenario's source, compiled as its knobs say, and what its debug information tells of its kernels and types.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "scenarios/scenario/host_scope.hpp"
#include "sim/compiled/kernel_request.hpp"
#include "sim/device/simulation.hpp"
#include "sim/machine/kernel.hpp"
#include "sim/source/element_type.hpp"

namespace warpchalk {

struct DeclaredParameter {
    std::string name;
    inspect::ElementType type;
    inspect::ElementType pointee;  // Unknown for void, and for what is no pointer.
    u32 offset = 0;
};

struct DeclaredKernel {
    std::string name;
    std::string symbol;
    const Kernel* decoded = nullptr;
    std::vector<DeclaredParameter> parameters;
    std::vector<DeclaredParameter> pointer_fields;  // Of those that are structs, named as "A.elements".
};

struct DeclaredVariable {
    std::string symbol;
    inspect::ElementType type;  // Of an element.
    std::vector<u64> shape;
};

// `options`, with a definition for each knob that has a macro.
CompileOptions with_knob_macros(const Scenario& scenario, const KnobValues& knobs, CompileOptions options);

// Only relocatable code may launch a kernel from a kernel.
void allow_launches_in(const std::string& device_source, CompileOptions& options);
void allow_launches_in(KernelRequest& request);

// A run as written needs the optimised build too once a block is large, for its registers. If a knob could make one so,
// this compiles that now, so that the compiler has it at hand. It leaves a failure to the run that needs the build.
void compile_for_larger_blocks(const Scenario& scenario, const KnobValues& knobs, CompileOptions options,
                               const KernelCompiler& compiler);

// All throw SourceError.
class DeviceCode {
public:
    DeviceCode(const Scenario& scenario, HostScope& scope, const Settings& settings, CompileOptions options,
               const KernelCompiler& compiler);

    // AddSource for each source, and then LoadProgram.
    const std::vector<HostEvent>& loading() const { return loading_; }
    // By Scenario::launches, made or not.
    const std::vector<DeclaredKernel>& kernels() const { return kernels_; }
    // The kernel that the `shape` of this launch calls.
    const DeclaredKernel& chooser(std::size_t launch) const { return choosers_.at(launch); }
    const Settings& settings() const { return settings_; }
    DeclaredVariable variable(const VariablePlan& plan) const;
    // A built-in type, or one that the kernels use.
    inspect::ElementType type_named(const std::string& name, const SourceLine& where) const;

private:
    const ptx::Module& debug_module() const;
    DeclaredKernel declared_kernel(const std::string& name, const SourceLine& where) const;

    Settings settings_;
    std::shared_ptr<const CompiledKernel> compiled_;
    std::vector<HostEvent> loading_;
    Simulation linker_;  // Runs nothing: it knows how parameters and shared memory are laid out.
    std::vector<DeclaredKernel> kernels_;
    std::map<std::size_t, DeclaredKernel> choosers_;
};

}  // namespace warpchalk
