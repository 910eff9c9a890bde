#include "cuda/runtime/context/occupancy.hpp"

#include <algorithm>

#include "cuda/runtime/context/context.hpp"
#include "sim/machine/launch_bounds.hpp"
#include "sim/machine/residency.hpp"
#include "sim/machine/shared_size.hpp"

namespace warpchalk::runtime {
namespace {

u32 usual_dynamic_shared(u32 static_shared) {
    const u32 usual = session().machine().limits.shared_bytes_per_block;
    return usual - std::min(usual, static_shared);
}

u32 wished_shared_percent(const KernelHandle& handle) {
    if (handle.carve_out != cudaSharedmemCarveoutDefault) return static_cast<u32>(handle.carve_out);
    const cudaFuncCache cache = handle.cache != cudaFuncCachePreferNone ? handle.cache : context().settings.cache;
    return cache == cudaFuncCachePreferL1 ? 0 : cache == cudaFuncCachePreferEqual ? 50 : 100;
}

u32 known_or_assumed_registers(const Kernel& kernel) {
    constexpr u32 assumed = 32;
    if (const u32 registers = registers_of(kernel)) return registers;
    session().remark(
        "The program holds no machine code for an H100, so a thread is taken to need 32 registers, and little stack. "
        "Build it with -arch=sm_90 to have both checked.");
    return assumed;
}

}  // namespace

bool KernelLimits::has_opted_in() const {
    return dynamic_shared > usual_dynamic_shared(static_shared);
}

u64 KernelLimits::carve_out(u64 dynamic_shared_bytes) const {
    const u64 whole = session().machine().limits.shared_bytes_per_multiprocessor;
    const u64 wanted =
        std::max(whole * preferred_shared_percent / 100, shared_footprint(static_shared + dynamic_shared_bytes));
    for (const u64 kibibytes : {8, 16, 32, 64, 100, 132, 164, 196})
        if (kibibytes << 10 >= wanted) return std::min(kibibytes << 10, whole);
    return whole;
}

// A limit on dynamic shared memory that the program has lowered does not count here.
u32 KernelLimits::blocks_per_multiprocessor(u64 block_threads, u64 dynamic_shared_bytes) const {
    const Machine& machine = session().machine();
    const Limits& limits = machine.limits;
    const u64 most_dynamic = has_opted_in() ? dynamic_shared : usual_dynamic_shared(static_shared);
    if (block_threads > limits.threads_per_block || dynamic_shared_bytes > most_dynamic) return 0;
    const u64 shared = static_shared + dynamic_shared_bytes;
    return static_cast<u32>(std::min(residency_of(machine, block_threads, shared, registers).blocks(),
                                     carve_out(dynamic_shared_bytes) / shared_footprint(shared)));
}

// As on a GPU, this leaves out what the driver keeps of each block's share, so fewer blocks may then fit.
u64 KernelLimits::dynamic_shared_for(u32 blocks) const {
    if (blocks == 1) return dynamic_shared;
    const u64 share = carve_out(0) / blocks / shared_granule * shared_granule;
    return std::min<u64>(dynamic_shared, share - static_shared);
}

KernelLimits limits_of(const KernelHandle& handle) {
    const Kernel& kernel = modules().kernel(handle);
    const Limits& limits = session().machine().limits;
    const u64 bound = launch_bound(kernel).value_or(limits.threads_per_block);
    const u32 static_shared = padded_static_shared_bytes(kernel);
    const u32 registers = known_or_assumed_registers(kernel);
    const u64 threads = std::min({bound, u64{limits.threads_per_block}, threads_with_registers(limits, registers)});
    return {static_cast<u32>(threads), registers, static_shared,
            handle.dynamic_shared_limit.value_or(usual_dynamic_shared(static_shared)), wished_shared_percent(handle)};
}

std::vector<std::string> opted_in_kernels_beside(const void* function) {
    const Module* module = modules().find_kernel(function)->module;
    std::vector<std::string> names;
    if (!modules().is_relocatable(*module)) return names;
    for (const auto& [other, handle] : modules().kernels()) {
        if (handle.module == module && handle.dynamic_shared_limit && limits_of(handle).has_opted_in())
            names.push_back(handle.symbol);
    }
    std::ranges::sort(names);
    return names;
}

}  // namespace warpchalk::runtime
