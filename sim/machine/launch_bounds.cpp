#include "sim/machine/launch_bounds.hpp"

#include <fmt/format.h>

#include "sim/base/wording.hpp"
#include "sim/machine/residency.hpp"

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

// Functions that are linked, and not part of the kernel, have counts of their own.
u32 registers_of(const Kernel& kernel) {
    u32 most = 0;
    for (const KernelFunction& function : kernel.functions) most = std::max(most, function.assembled.registers);
    return most;
}

std::string register_problem(const Kernel& kernel, Dim3 block) {
    const Limits& limits = kernel.program->machine().limits;
    const u32 registers = registers_of(kernel);
    const u64 room = threads_with_registers(limits, registers);
    if (block.count() <= room) return {};
    return fmt::format("Each thread needs {} registers, so the {} that a block may have are enough for {}, not {}.",
                       registers, with_commas(limits.registers_per_multiprocessor), counted(room, "thread"),
                       with_commas(block.count()));
}

std::string advice_on_registers(const Kernel& kernel, Dim3 block) {
    return fmt::format(
        "Use blocks of at most {} threads, and more of them. Or put __launch_bounds__({}) before the kernel's name: "
        "the compiler then keeps some values in memory, which is slower.",
        threads_with_registers(kernel.program->machine().limits, registers_of(kernel)), block.count());
}

}  // namespace warpchalk
