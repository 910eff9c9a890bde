// Compiles device code to PTX in this process, and refuses what ptxas and nvlink refuse.
#pragma once

#include <memory>
#include <string>

#include "cuda/toolchain/kernel_compiler.hpp"

namespace warpchalk {

// Recent results are kept in memory, keyed by the text of the source and its headers. Any thread may call this.
// Throws SourceError, which may be an AssemblerError, and UnknownName.
std::shared_ptr<const CompiledKernel> compile_kernel(const KernelRequest& request);

// "13.0"
std::string nvrtc_version();

}  // namespace warpchalk
