// A launch, checked against what the kernel may ask for.
#include <cstring>

#include "cuda/runtime/context/occupancy.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"
#include "cuda/runtime/work/issue.hpp"

namespace warpchalk::runtime {

KernelWork kernel_work(const void* function, dim3 grid, dim3 block, void** arguments, u64 shared_bytes,
                       bool cooperative) {
    const KernelHandle* handle = modules().find_kernel(function);
    if (handle == nullptr) refuse_unknown_kernel(function);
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
    return {function, std::move(launch), shared_bytes};
}

void check_shape(const KernelWork& work) {
    const KernelHandle& handle = *modules().find_kernel(work.function);
    check_launch(modules().kernel(handle), limits_of(handle), work.launch, work.shared_bytes);
}

}  // namespace warpchalk::runtime
