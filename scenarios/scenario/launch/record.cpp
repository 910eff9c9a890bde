#include "scenarios/scenario/launch/record.hpp"

#include "cuda/toolchain/nvcc/job_sandbox.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "scenarios/scenario/launch/program.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"
#include "scenarios/scenario/recorder/recorder.hpp"

namespace warpchalk {

std::shared_ptr<const CompiledKernel> LocalCompiler::compile(const KernelRequest& request) const {
    if (!request.options.lecture_folder.empty()) require_harmless_flags(request.options.flags);
    if (own_) return own_->compile(request);
    KernelRequest allowed = request;
    allow_launches_in(allowed);
    return compile_kernel(allowed);
}

Recording record(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                 const CompileOptions& options, const RunControl& control) {
    if (scenario.program) return record_program(scenario, knobs, settings, options, control);
    return record_kernels(scenario, knobs, settings, options, LocalCompiler(scenario));
}

}  // namespace warpchalk
