#include "sim/machine/launch_bounds.hpp"

#include <fmt/format.h>

#include "sim/base/wording.hpp"

namespace warpchalk {

std::optional<u64> launch_bound(const Kernel& kernel) {
    const ptx::Function& source = *kernel.functions.front().source;
    const std::optional<Dim3>& bound = source.max_threads ? source.max_threads : source.required_threads;
    return bound ? std::optional(bound->count()) : std::nullopt;
}

std::string launch_bound_problem(const Kernel& kernel, Dim3 block) {
    const std::optional<u64> bound = launch_bound(kernel);
    if (!bound || block.count() <= *bound) return {};
    return fmt::format("The block has {}, and the kernel's __launch_bounds__ allow {}.",
                       counted(block.count(), "thread"), with_commas(*bound));
}

}  // namespace warpchalk
