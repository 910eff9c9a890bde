// The device's limits. A GPU keeps the nearest value that it can give, which may not be the one asked for.
#include <algorithm>

#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {
namespace {

// The driver answers for these too, which the runtime has no names for.
constexpr unsigned shared_memory_limit = 7;
constexpr unsigned graphics_limit = 8;
constexpr unsigned graphics_fallback_limit = 9;

void require_limit(unsigned limit) {
    require(limit <= graphics_fallback_limit);
    require(limit != cudaLimitDevRuntimeSyncDepth && limit != graphics_fallback_limit, cudaErrorUnsupportedLimit);
}

bool names_function(const Kernel& kernel, std::string_view name) {
    return std::ranges::any_of(kernel.info, [&](const OpInfo& info) {
        return info.instruction != nullptr &&
               std::ranges::find(info.instruction->operands, name, &ptx::Operand::name) !=
                   info.instruction->operands.end();
    });
}

void require_not_yet_used(std::string_view function) {
    for (const void* launched : context().settings.launched)
        require(!names_function(modules().kernel(*modules().find_kernel(launched)), function));
}

u64 granted_stack(u64 bytes) {
    constexpr u64 most = 523'712;
    require(bytes <= most);
    // Every thread that the device can hold has its stack set aside.
    const cudaDeviceProp& device = context().facts.properties;
    const auto threads =
        static_cast<u64>(device.multiProcessorCount) * static_cast<u64>(device.maxThreadsPerMultiProcessor);
    require(bytes * threads <= Memory::device_bytes - memory().device_bytes_used(), cudaErrorMemoryAllocation);
    return round_up(bytes, 16);
}

u64 granted_limit(cudaLimit limit, u64 value) {
    const auto persisting_bytes = static_cast<u64>(context().facts.properties.persistingL2CacheMaxSize);
    switch (limit) {
        case cudaLimitStackSize:
            return granted_stack(value);
        case cudaLimitPrintfFifoSize:
            require_not_yet_used("vprintf");
            return std::min(round_up(std::max(value, u64{512} << 10), 256), u64{2} << 30);
        case cudaLimitMallocHeapSize:
            require_not_yet_used("malloc");
            require_not_yet_used("free");
            return std::min(round_up(std::max(value, u64{4} << 20), 64 << 10), u64{17'681'179'680});
        case cudaLimitDevRuntimePendingLaunchCount:
            return std::clamp<u64>(value, 32, 599'186);
        case cudaLimitMaxL2FetchGranularity:
            require(value <= 128);
            return value;
        case cudaLimitPersistingL2CacheSize:
            require(value <= persisting_bytes);
            return round_up(value, persisting_bytes / 10);
        default:
            throw Failure{cudaErrorNotPermitted};
    }
}

}  // namespace

extern "C" {

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return call([&] {
        forbid_during_capture();
        require_limit(limit);
        const u64 granted = granted_limit(limit, value);
        context().settings.limits[limit] = granted;
    });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    return call([&] {
        const unsigned number = limit;
        require(value != nullptr);
        require_limit(number);
        *value = number == shared_memory_limit ? context().facts.properties.sharedMemPerBlockOptin
                 : number == graphics_limit    ? 0
                                               : context().settings.limits[number];
    });
}
}

}  // namespace warpchalk::runtime
