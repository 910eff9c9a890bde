// Apart from bench.cpp, which is also built where there is no compiler.
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "tests/sim/isa/bench.hpp"

namespace warpchalk::testing {

Bench Bench::of_cuda(const std::string& source, Build build, Schedule schedule) {
    const auto compiled = compile_kernel({.source = {.name = "kernel.cu", .text = source},
                                          .build = build,
                                          .options = {.flags = {"--relocatable-device-code=true", "--device-int128"}},
                                          .proof = Proof::compiles});
    return {compiled->image, compiled->sources, {.build = build, .schedule = schedule}};
}

}  // namespace warpchalk::testing
