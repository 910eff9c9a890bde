// A warp's long chain of arithmetic keeps the processor waiting for each result. So neighbouring warps take turns,
// stage by stage, up to the first that writes or is watched. The processor then overlaps their chains, and nothing else
// can tell.
#pragma once

#include "sim/accelerate/trace/compiled_trace.hpp"

namespace warpchalk {

void interleave_warps(std::vector<CompiledTrace::Stage>& stages, const BlockTrace& trace, const Kernel& kernel,
                      const CompiledTrace::Watched& watched);

}  // namespace warpchalk
