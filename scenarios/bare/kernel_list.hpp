// The kernels of a file, compiled with a guess for each template argument and each missing macro.
#pragma once

#include <memory>

#include "scenarios/bare/kernel_plan.hpp"
#include "scenarios/scenario/scenario.hpp"
#include "sim/compiled/kernel_request.hpp"
#include "sim/source/c_syntax.hpp"

namespace warpchalk::guessing {

struct WrittenKernel {
    KernelPlan plan;  // With only its name, and the assumptions that the compiler needs.
    u32 line = 0;
    std::string refusal;  // Why it cannot be run, if so: whole sentences.
};

struct CompiledFile {
    SourceFile source;
    CompileOptions options;
    std::shared_ptr<const CompiledKernel> compiled;
    std::vector<WrittenKernel> kernels;  // Without those that only other kernels launch.
    std::vector<std::string> constants;  // The __constant__ variables that the source gives no value.
};

// Throws SourceError, and InputError if the user has named a kernel that is not there.
CompiledFile compile_file(const SourceFile& source, const CompileOptions& options, const Told& told,
                          const KernelCompiler& compiler);

// Null if the parser has passed over it.
const inspect::SourceFunction* function_at(const inspect::Syntax& syntax, std::string_view name, u32 line);

}  // namespace warpchalk::guessing
