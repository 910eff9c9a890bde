// Launching kernels, and asking about them.
#include <algorithm>
#include <set>

#include "cuda/runtime/api/entry.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::runtime {
namespace {

// What `<<<...>>>` says. The launch itself is made by a stub, whose line is the kernel's own; so the stack is kept.
struct PushedLaunch {
    dim3 grid;
    dim3 block;
    size_t shared_bytes = 0;
    cudaStream_t stream = nullptr;
    CallStack stack;
};

// The arguments of one launch may be computed by another.
struct PushedLaunches {
    std::array<PushedLaunch, 8> launches;
    std::size_t count = 0;
    const CallStack* popped = nullptr;
};

thread_local PushedLaunches pushed_launches;

bool is_for_launches(cudaLaunchAttributeID id) {
    return id == cudaLaunchAttributeNvlinkUtilCentricScheduling ||
           (static_cast<unsigned>(id) <= cudaLaunchAttributePreferredSharedMemoryCarveout &&
            id != cudaLaunchAttributeSynchronizationPolicy);
}

cudaError_t launch_kernel(const void* function, const cudaLaunchConfig_t& shape, void** arguments, bool cooperative,
                          const char* name = __builtin_FUNCTION()) {
    const CallStack* stack = std::exchange(pushed_launches.popped, nullptr);
    const auto launch = [&] {
        for (const cudaLaunchAttribute& attribute : std::span{shape.attrs, shape.numAttrs}) {
            require(is_for_launches(attribute.id));
            const auto& cluster = attribute.val.clusterDim;
            if (attribute.id == cudaLaunchAttributeCooperative) cooperative = attribute.val.cooperative != 0;
            if (attribute.id == cudaLaunchAttributeClusterDimension && cluster.x * cluster.y * cluster.z > 1) {
                refuse("A launch with thread block clusters");
            }
        }
        check_launch_stream(shape.stream);
        KernelWork work =
            kernel_work(function, shape.gridDim, shape.blockDim, arguments, shape.dynamicSmemBytes, cooperative);
        const std::shared_ptr<Capture> capture = usable_stream(shape.stream).capture;
        try {
            check_shape(work);
        } catch (const Failure&) {
            if (capture) capture->invalidated = true;
            throw;
        }
        submit(std::move(work), shape.stream);
    };
    return call(CallRequest{.name = name, .stack = stack}, launch);
}

KernelHandle& kernel_handle(const void* function) {
    KernelHandle* handle = modules().find_kernel(function);
    require(handle != nullptr, unknown_kernel_error(function));
    return *handle;
}

// All of its module's, whether or not the kernel reads it.
u64 constant_bytes_of(const Kernel& kernel) {
    u64 bytes = 0;
    for (const ptx::Variable& variable : kernel.program->modules()[kernel.functions.front().module].variables)
        if (variable.space == Space::constant) bytes = round_up(bytes, variable.alignment) + variable.size;
    return bytes;
}

// The frames of the deepest chain of calls from this function; nothing if there is recursion.
std::optional<u64> stack_from(const Kernel& kernel, u32 function, std::map<u32, std::optional<u64>>& known) {
    const auto [entry, is_new] = known.try_emplace(function);
    if (!is_new) return entry->second;
    std::set<std::string_view> named;
    for (const ptx::Instruction& instruction : kernel.functions[function].source->instructions)
        for (const ptx::Operand& operand : instruction.operands) named.insert(operand.name);
    u64 deepest = 0;
    for (u32 callee = 1; callee < kernel.functions.size(); ++callee) {
        if (!named.contains(kernel.functions[callee].source->name)) continue;
        const std::optional<u64> bytes = stack_from(kernel, callee, known);
        if (!bytes) return std::nullopt;
        deepest = std::max(deepest, *bytes);
    }
    return entry->second = kernel.functions[function].assembled.frame_bytes + deepest;
}

cudaFuncAttributes attributes_of(const KernelHandle& handle) {
    constexpr int h100 = 90;
    const Kernel& kernel = modules().kernel(handle);
    const KernelLimits limits = limits_of(handle);
    std::map<u32, std::optional<u64>> calling;
    return {.sharedSizeBytes = limits.static_shared,
            .constSizeBytes = constant_bytes_of(kernel),
            .localSizeBytes = stack_from(kernel, 0, calling).value_or(kernel.functions.front().assembled.frame_bytes),
            .maxThreadsPerBlock = static_cast<int>(limits.threads),
            .numRegs = static_cast<int>(limits.registers),
            .ptxVersion = h100,
            .binaryVersion = h100,
            .maxDynamicSharedSizeBytes = static_cast<int>(limits.dynamic_shared),
            .preferredShmemCarveout = handle.carve_out};
}

void set_kernel_attribute(KernelHandle& handle, cudaFuncAttribute attribute, int value) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        const u64 total = u64{limits_of(handle).static_shared} + static_cast<u32>(value);
        require(total <= session().machine().limits.shared_bytes_per_block_opt_in);
        handle.dynamic_shared_limit = value;
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
        require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
        handle.carve_out = value;
    } else {
        require(attribute > cudaFuncAttributePreferredSharedMemoryCarveout && attribute < cudaFuncAttributeMax);
        refuse("Setting a kernel's attributes for thread block clusters");
    }
}

int resident_blocks(const void* function, int threads, u64 shared_bytes) {
    require(threads > 0);
    return static_cast<int>(
        limits_of(kernel_handle(function)).blocks_per_multiprocessor(static_cast<u64>(threads), shared_bytes));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc chooses these names.
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    const InRuntime in_runtime(Border::call);
    PushedLaunches& pushed = pushed_launches;
    // An exception among the arguments leaves one behind, so the oldest makes way.
    pushed.launches[pushed.count++ % pushed.launches.size()] = {grid, block, shared_bytes, stream,
                                                                CallStack::capture()};
    return 0;
}

extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
    PushedLaunches& pushed = pushed_launches;
    if (pushed.count == 0) return last_error() = cudaErrorMissingConfiguration;
    const PushedLaunch& launch = pushed.launches[--pushed.count % pushed.launches.size()];
    *grid = launch.grid;
    *block = launch.block;
    *shared_bytes = launch.shared_bytes;
    *stream = launch.stream;
    pushed.popped = &launch.stack;
    return cudaSuccess;
}

// A kernel's handle is its host function.
extern "C" cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    *kernel = static_cast<cudaKernel_t>(const_cast<void*>(function));
    return cudaSuccess;
}

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                          size_t shared_bytes, cudaStream_t stream) {
    return launch_kernel(kernel, {grid, block, shared_bytes, stream}, arguments, false, "cudaLaunchKernel");
}
// NOLINTEND(bugprone-reserved-identifier)

extern "C" {

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
    return launch_kernel(function, {grid, block, shared_bytes, stream}, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
    return launch_kernel(function, {grid, block, shared_bytes, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* shape, const void* function, void** arguments) {
    if (shape == nullptr) return last_error() = cudaErrorInvalidValue;
    return launch_kernel(function, *shape, arguments, false);
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    return call([&] {
        require(modules().find_kernel(function) != nullptr, cudaErrorInvalidDeviceFunction);
        __cudaGetKernel(&given(kernel), function);
    });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return call([&] { given(attributes) = attributes_of(kernel_handle(function)); });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    return call([&] { set_kernel_attribute(kernel_handle(function), attribute, value); });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache preference) {
    return call([&] {
        KernelHandle& handle = kernel_handle(function);
        require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual);
        handle.cache = preference;
    });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig bank_size) {
    return call([&] {
        kernel_handle(function);
        require(static_cast<unsigned>(bank_size) <= cudaSharedMemBankSizeEightByte);
    });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
    return call([&] { given(name) = kernel_handle(function).symbol.c_str(); });
}

cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset, size_t* size) {
    return call([&] {
        const std::vector<KernelParameter>& parameters = modules().kernel(kernel_handle(function)).parameters;
        require(index < parameters.size());
        given(offset) = parameters[index].offset;
        if (size != nullptr) *size = parameters[index].size;
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
    return call([&] { given(blocks) = resident_blocks(function, threads, shared_bytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t shared_bytes, unsigned flags) {
    return call([&] {
        require(flags <= cudaOccupancyDisableCachingOverride);
        given(blocks) = resident_blocks(function, threads, shared_bytes);
    });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* function, int blocks,
                                                      int threads) {
    return call([&] {
        require(blocks > 0 && blocks <= resident_blocks(function, threads, 0));
        given(shared_bytes) = limits_of(kernel_handle(function)).dynamic_shared_for(static_cast<u32>(blocks));
    });
}
}

}  // namespace warpchalk::runtime
