// A launch, checked against what the kernel may ask for.
#include <algorithm>
#include <cstring>

#include "cuda/runtime/context/occupancy.hpp"
#include "cuda/runtime/context/work.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"
#include "sim/machine/launch_bounds.hpp"
#include "sim/machine/residency.hpp"

namespace warpchalk::runtime {

u32 KernelLimits::blocks_per_multiprocessor(u64 block_threads, u64 dynamic_shared_bytes) const {
    const Machine& machine = session().machine();
    if (block_threads > machine.limits.threads_per_block || dynamic_shared_bytes > dynamic_shared) return 0;
    return static_cast<u32>(residency_of(machine, block_threads, static_shared + dynamic_shared_bytes).blocks());
}

KernelLimits limits_of(const KernelHandle& handle) {
    const Kernel& kernel = modules().kernel(handle);
    const Limits& limits = session().machine().limits;
    const u64 bound = launch_bound(kernel).value_or(limits.threads_per_block);
    const u32 room =
        limits.shared_bytes_per_block - std::min(limits.shared_bytes_per_block, kernel.static_shared_bytes);
    return {static_cast<u32>(std::min<u64>(bound, limits.threads_per_block)), kernel.static_shared_bytes,
            handle.dynamic_shared_limit.value_or(room)};
}

KernelWork kernel_work(const void* function, dim3 grid, dim3 block, void** arguments, u64 shared_bytes,
                       bool cooperative) {
    const KernelHandle* handle = modules().find_kernel(function);
    if (handle == nullptr) refuse_unknown_kernel();
    const Kernel& kernel = modules().kernel(*handle);
    if (kernel.functions.front().source->uses_clusters) refuse("A kernel with thread block clusters");
    host::LaunchKernel launch{.kernel = handle->symbol,
                              .grid = {grid.x, grid.y, grid.z},
                              .block = {block.x, block.y, block.z},
                              .dynamic_shared_bytes = static_cast<u32>(shared_bytes),
                              .arguments = std::vector<std::byte>(kernel.parameter_bytes),
                              .cooperative = cooperative};
    require(arguments != nullptr || kernel.parameters.empty());
    for (const KernelParameter& parameter : kernel.parameters) {
        require(*arguments != nullptr);
        std::memcpy(launch.arguments.data() + parameter.offset, *arguments++, parameter.size);
    }
    check_launch(kernel, limits_of(*handle), launch, shared_bytes);
    return {function, std::move(launch)};
}

}  // namespace warpchalk::runtime
