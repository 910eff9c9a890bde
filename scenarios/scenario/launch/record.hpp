// Turns a scenario into the host calls that a program would have made.
#pragma once

#include <string>
#include <vector>

#include "scenarios/scenario/scenario.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/compiled/kernel_request.hpp"
#include "sim/model/compile_options.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk {

// This computer's compiler for a scenario: the scenario's own, or else NVRTC.
class LocalCompiler final : public KernelCompiler {
public:
    LocalCompiler() = default;
    explicit LocalCompiler(const Scenario& scenario) : own_(scenario.compiler) {}
    std::shared_ptr<const CompiledKernel> compile(const KernelRequest& request) const override;

private:
    std::shared_ptr<const KernelCompiler> own_;
};

// Compiles only when the source or a macro has changed, so most knobs cost no compile. Any thread may call this.
// The Recording's sources are the kernel as the knobs have edited it, its headers, and last the scenario file, in which
// the host calls have their lines. Buffers are allocated in the file's order, and are neither copied out nor freed.
// A launch that a GPU would refuse is an `invalid-launch` Mistake where a knob has a part in it.
// A whole program is run in order to record it, under `control`; nothing else is.
// Throws SourceError for a mistake in either file, InputError for a bad knob, and Unsupported past a limit.
Recording record(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                 const CompileOptions& options = {}, const RunControl& control = {});

}  // namespace warpchalk
