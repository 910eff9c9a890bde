#include <fmt/format.h>

#include "cuda/runtime/mistakes/mistakes.hpp"
#include "sim/base/wording.hpp"
#include "sim/machine/launch_bounds.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::runtime {
namespace {

struct LaunchProblem {
    std::string reason;
    std::string advice;
    cudaError_t error = cudaErrorInvalidValue;
};

bool looks_like_block(Dim3 extent, const Limits& limits) {
    return extent.count() > 0 && extent.count() <= limits.threads_per_block && extent.count() % 32 == 0;
}

std::string advice_on_large_block(Dim3 grid, Dim3 block, const Limits& limits) {
    if (looks_like_block(grid, limits)) {
        return fmt::format("The grid and the block look swapped. The number of blocks comes first: <<<{}, {}>>>.",
                           dim3_text(block), dim3_text(grid));
    }
    if (block.y != 1 || block.z != 1) {
        return "The limit is on x * y * z together. Use a smaller block, such as dim3(16, 16), and more of them, and "
               "find each thread's place from blockIdx as well as threadIdx.";
    }
    constexpr u64 usual_block = 256;
    return fmt::format(
        "Use more blocks of fewer threads, such as <<<{}, {}>>>, and index with "
        "blockIdx.x * blockDim.x + threadIdx.x.",
        (grid.count() * block.count() + usual_block - 1) / usual_block, usual_block);
}

std::string advice_on_shape(Dim3 grid, Dim3 block, const Limits& limits) {
    constexpr u32 largest_int = 0x7fff'ffff;
    if (grid.x > largest_int || block.x > largest_int)
        return "A negative number becomes a huge one here. Check how it is computed.";
    if (block.count() > limits.threads_per_block) return advice_on_large_block(grid, block, limits);
    if (grid.count() == 0) {
        return "Dividing whole numbers rounds down, so n / threads is 0 when n is small. Round up, with "
               "(n + threads - 1) / threads, and skip the launch if n is 0.";
    }
    if (block.count() == 0) return "A dimension that is not used must be 1, not 0.";
    return "Only x may be large. Put the long dimension there.";
}

std::string advice_on_shared_memory(const KernelLimits& kernel, u64 shared_bytes, const Limits& limits) {
    std::string advice = shared_bytes == 0
                             ? "Make the __shared__ arrays smaller."
                             : "The third number in <<<...>>> is in bytes for one block, not for the whole grid.";
    if (shared_bytes != 0 && kernel.static_shared + shared_bytes <= limits.shared_bytes_per_block_opt_in) {
        advice += fmt::format(
            " If one block does need this much, first call cudaFuncSetAttribute(kernel, "
            "cudaFuncAttributeMaxDynamicSharedMemorySize, {}).",
            shared_bytes);
    }
    return advice;
}

LaunchProblem find_launch_problem(const Kernel& code, const KernelLimits& kernel, const host::LaunchKernel& launch,
                                  u64 shared_bytes) {
    const Limits& limits = session().machine().limits;
    if (std::string reason = launch_problem(limits, launch.grid, launch.block, 0, 0); !reason.empty()) {
        return {std::move(reason), advice_on_shape(launch.grid, launch.block, limits)};
    }
    const u64 shared_limit = std::min(kernel.static_shared, limits.shared_bytes_per_block) + u64{kernel.dynamic_shared};
    const u64 shared = std::max(kernel.static_shared + shared_bytes, shared_bytes);
    if (std::string reason = launch_problem(limits, launch.grid, launch.block, shared, shared_limit); !reason.empty()) {
        return {std::move(reason), advice_on_shared_memory(kernel, shared_bytes, limits)};
    }
    if (std::string reason = launch_bound_problem(code, launch.block); !reason.empty())
        return {std::move(reason), "Use a smaller block, or raise the bound."};
    if (std::string reason = register_problem(code, launch.block); !reason.empty())
        return {std::move(reason), advice_on_registers(code, launch.block), cudaErrorLaunchOutOfResources};
    const u64 resident =
        u64{limits.multiprocessors} * kernel.blocks_per_multiprocessor(launch.block.count(), shared_bytes);
    if (launch.cooperative && launch.grid.count() > resident) {
        return {
            fmt::format("All blocks of a cooperative launch must be on the GPU at once, and it holds {} of these.",
                        with_commas(resident)),
            "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and let each thread loop over the data.",
            cudaErrorCooperativeLaunchTooLarge};
    }
    return {};
}

}  // namespace

void check_launch(const Kernel& kernel, const KernelLimits& limits, const host::LaunchKernel& launch,
                  u64 shared_bytes) {
    LaunchProblem problem = find_launch_problem(kernel, limits, launch, shared_bytes);
    if (problem.reason.empty()) return;
    const std::string message = fmt::format("Kernel {} was not run, since a GPU refuses <<<{}, {}{}>>>. {}",
                                            kernel.name, dim3_text(launch.grid), dim3_text(launch.block),
                                            shared_bytes != 0 ? fmt::format(", {}", shared_bytes) : "", problem.reason);
    fail_with(problem.error,
              {.kind = FindingKind::invalid_launch,
               .message = message,
               .details = {"A launch that fails says nothing by itself: cudaGetLastError() after it gives the error."},
               .advice = std::move(problem.advice)});
}

void check_launch_stream(cudaStream_t stream) {
    if (is_stream(stream)) return;
    fail_with(cudaErrorInvalidResourceHandle,
              {.kind = FindingKind::invalid_launch,
               .message = "The kernel was not run: its stream was never created, or has been destroyed.",
               .advice = "Call cudaStreamCreate before the launch, and cudaStreamDestroy after the last use."});
}

void refuse_unknown_kernel(const void* function) {
    fail_with(unknown_kernel_error(function),
              {.kind = FindingKind::invalid_launch,
               .message = fmt::format("{} was given a function that is not a kernel, so nothing was run.",
                                      current_site().call),
               .advice = "Pass the name of a __global__ function."});
}

}  // namespace warpchalk::runtime
