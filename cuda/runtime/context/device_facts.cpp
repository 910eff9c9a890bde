#include "cuda/runtime/context/device_facts.hpp"

#include "cuda/runtime/context/memory.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::runtime {
namespace {

// Sets an attribute, and the property that repeats it.
struct FactWriter {
    DeviceFacts& facts;

    void operator()(cudaDeviceAttr attribute, s64 value) const {
        facts.attributes[attribute] = static_cast<int>(value);
    }
    template <typename Field>
    void operator()(cudaDeviceAttr attribute, s64 value, Field* property) const {
        (*this)(attribute, value);
        *property = static_cast<Field>(value);
    }
};

}  // namespace

// All that is not stated is 0.
DeviceFacts gather_device_facts(const Machine& machine) {
    const Limits& limits = machine.limits;
    DeviceFacts facts;
    cudaDeviceProp& p = facts.properties;
    const FactWriter state{facts};
    std::string_view{"NVIDIA H100 80GB HBM3"}.copy(p.name, sizeof p.name);
    std::string_view{"warpchalk device"}.copy(p.uuid.bytes, sizeof p.uuid.bytes);
    p.totalGlobalMem = Memory::device_bytes;
    state(cudaDevAttrMaxThreadsPerBlock, limits.threads_per_block, &p.maxThreadsPerBlock);
    state(cudaDevAttrMaxBlockDimX, limits.block.x, &p.maxThreadsDim[0]);
    state(cudaDevAttrMaxBlockDimY, limits.block.y, &p.maxThreadsDim[1]);
    state(cudaDevAttrMaxBlockDimZ, limits.block.z, &p.maxThreadsDim[2]);
    state(cudaDevAttrMaxGridDimX, limits.grid.x, &p.maxGridSize[0]);
    state(cudaDevAttrMaxGridDimY, limits.grid.y, &p.maxGridSize[1]);
    state(cudaDevAttrMaxGridDimZ, limits.grid.z, &p.maxGridSize[2]);
    state(cudaDevAttrMaxSharedMemoryPerBlock, limits.shared_bytes_per_block, &p.sharedMemPerBlock);
    state(cudaDevAttrTotalConstantMemory, limits.constant_bytes, &p.totalConstMem);
    state(cudaDevAttrWarpSize, machine.warp_size, &p.warpSize);
    state(cudaDevAttrMaxPitch, 2147483647, &p.memPitch);
    state(cudaDevAttrMaxRegistersPerBlock, 65536, &p.regsPerBlock);
    state(cudaDevAttrClockRate, 1980000);
    state(cudaDevAttrTextureAlignment, 512, &p.textureAlignment);
    state(cudaDevAttrGpuOverlap, 1);
    state(cudaDevAttrMultiProcessorCount, limits.multiprocessors, &p.multiProcessorCount);
    state(cudaDevAttrCanMapHostMemory, 1, &p.canMapHostMemory);
    state(cudaDevAttrMaxTexture1DWidth, 131072, &p.maxTexture1D);
    state(cudaDevAttrMaxTexture2DWidth, 131072, &p.maxTexture2D[0]);
    state(cudaDevAttrMaxTexture2DHeight, 65536, &p.maxTexture2D[1]);
    state(cudaDevAttrMaxTexture3DWidth, 16384, &p.maxTexture3D[0]);
    state(cudaDevAttrMaxTexture3DHeight, 16384, &p.maxTexture3D[1]);
    state(cudaDevAttrMaxTexture3DDepth, 16384, &p.maxTexture3D[2]);
    state(cudaDevAttrMaxTexture2DLayeredWidth, 32768, &p.maxTexture2DLayered[0]);
    state(cudaDevAttrMaxTexture2DLayeredHeight, 32768, &p.maxTexture2DLayered[1]);
    state(cudaDevAttrMaxTexture2DLayeredLayers, 2048, &p.maxTexture2DLayered[2]);
    state(cudaDevAttrSurfaceAlignment, 512, &p.surfaceAlignment);
    state(cudaDevAttrConcurrentKernels, 1, &p.concurrentKernels);
    state(cudaDevAttrEccEnabled, 1, &p.ECCEnabled);
    state(cudaDevAttrMemoryClockRate, 2619000);
    state(cudaDevAttrGlobalMemoryBusWidth, 5120, &p.memoryBusWidth);
    state(cudaDevAttrL2CacheSize, 52428800, &p.l2CacheSize);
    state(cudaDevAttrMaxThreadsPerMultiProcessor, limits.threads_per_multiprocessor, &p.maxThreadsPerMultiProcessor);
    state(cudaDevAttrAsyncEngineCount, 3, &p.asyncEngineCount);
    state(cudaDevAttrUnifiedAddressing, 1, &p.unifiedAddressing);
    state(cudaDevAttrMaxTexture1DLayeredWidth, 32768, &p.maxTexture1DLayered[0]);
    state(cudaDevAttrMaxTexture1DLayeredLayers, 2048, &p.maxTexture1DLayered[1]);
    state(cudaDevAttrMaxTexture2DGatherWidth, 32768, &p.maxTexture2DGather[0]);
    state(cudaDevAttrMaxTexture2DGatherHeight, 32768, &p.maxTexture2DGather[1]);
    state(cudaDevAttrMaxTexture3DWidthAlt, 8192, &p.maxTexture3DAlt[0]);
    state(cudaDevAttrMaxTexture3DHeightAlt, 8192, &p.maxTexture3DAlt[1]);
    state(cudaDevAttrMaxTexture3DDepthAlt, 32768, &p.maxTexture3DAlt[2]);
    state(cudaDevAttrTexturePitchAlignment, 32, &p.texturePitchAlignment);
    state(cudaDevAttrMaxTextureCubemapWidth, 32768, &p.maxTextureCubemap);
    state(cudaDevAttrMaxTextureCubemapLayeredWidth, 32768, &p.maxTextureCubemapLayered[0]);
    state(cudaDevAttrMaxTextureCubemapLayeredLayers, 2046, &p.maxTextureCubemapLayered[1]);
    state(cudaDevAttrMaxSurface1DWidth, 32768, &p.maxSurface1D);
    state(cudaDevAttrMaxSurface2DWidth, 131072, &p.maxSurface2D[0]);
    state(cudaDevAttrMaxSurface2DHeight, 65536, &p.maxSurface2D[1]);
    state(cudaDevAttrMaxSurface3DWidth, 16384, &p.maxSurface3D[0]);
    state(cudaDevAttrMaxSurface3DHeight, 16384, &p.maxSurface3D[1]);
    state(cudaDevAttrMaxSurface3DDepth, 16384, &p.maxSurface3D[2]);
    state(cudaDevAttrMaxSurface1DLayeredWidth, 32768, &p.maxSurface1DLayered[0]);
    state(cudaDevAttrMaxSurface1DLayeredLayers, 2048, &p.maxSurface1DLayered[1]);
    state(cudaDevAttrMaxSurface2DLayeredWidth, 32768, &p.maxSurface2DLayered[0]);
    state(cudaDevAttrMaxSurface2DLayeredHeight, 32768, &p.maxSurface2DLayered[1]);
    state(cudaDevAttrMaxSurface2DLayeredLayers, 2048, &p.maxSurface2DLayered[2]);
    state(cudaDevAttrMaxSurfaceCubemapWidth, 32768, &p.maxSurfaceCubemap);
    state(cudaDevAttrMaxSurfaceCubemapLayeredWidth, 32768, &p.maxSurfaceCubemapLayered[0]);
    state(cudaDevAttrMaxSurfaceCubemapLayeredLayers, 2046, &p.maxSurfaceCubemapLayered[1]);
    state(cudaDevAttrMaxTexture1DLinearWidth, 268435456);
    state(cudaDevAttrMaxTexture2DLinearWidth, 131072, &p.maxTexture2DLinear[0]);
    state(cudaDevAttrMaxTexture2DLinearHeight, 65000, &p.maxTexture2DLinear[1]);
    state(cudaDevAttrMaxTexture2DLinearPitch, 2097120, &p.maxTexture2DLinear[2]);
    state(cudaDevAttrMaxTexture2DMipmappedWidth, 32768, &p.maxTexture2DMipmap[0]);
    state(cudaDevAttrMaxTexture2DMipmappedHeight, 32768, &p.maxTexture2DMipmap[1]);
    state(cudaDevAttrComputeCapabilityMajor, 9, &p.major);
    state(cudaDevAttrMaxTexture1DMipmappedWidth, 32768, &p.maxTexture1DMipmap);
    state(cudaDevAttrStreamPrioritiesSupported, 1, &p.streamPrioritiesSupported);
    state(cudaDevAttrGlobalL1CacheSupported, 1, &p.globalL1CacheSupported);
    state(cudaDevAttrLocalL1CacheSupported, 1, &p.localL1CacheSupported);
    state(cudaDevAttrMaxSharedMemoryPerMultiprocessor, limits.shared_bytes_per_multiprocessor,
          &p.sharedMemPerMultiprocessor);
    state(cudaDevAttrMaxRegistersPerMultiprocessor, limits.registers_per_multiprocessor, &p.regsPerMultiprocessor);
    state(cudaDevAttrManagedMemory, 1, &p.managedMemory);
    state(cudaDevAttrSingleToDoublePrecisionPerfRatio, 2);
    state(cudaDevAttrConcurrentManagedAccess, 1, &p.concurrentManagedAccess);
    state(cudaDevAttrComputePreemptionSupported, 1, &p.computePreemptionSupported);
    state(cudaDevAttrCanUseHostPointerForRegisteredMem, 1, &p.canUseHostPointerForRegisteredMem);
    state(cudaDevAttrCooperativeLaunch, 1, &p.cooperativeLaunch);
    state(cudaDevAttrMaxSharedMemoryPerBlockOptin, limits.shared_bytes_per_block_opt_in, &p.sharedMemPerBlockOptin);
    state(cudaDevAttrHostRegisterSupported, 1, &p.hostRegisterSupported);
    state(cudaDevAttrMaxBlocksPerMultiprocessor, limits.blocks_per_multiprocessor, &p.maxBlocksPerMultiProcessor);
    state(cudaDevAttrMaxPersistingL2CacheSize, 32768000, &p.persistingL2CacheMaxSize);
    state(cudaDevAttrMaxAccessPolicyWindowSize, 134217728, &p.accessPolicyMaxWindowSize);
    state(cudaDevAttrReservedSharedMemoryPerBlock, 1024, &p.reservedSharedMemPerBlock);
    state(cudaDevAttrSparseCudaArraySupported, 1, &p.sparseCudaArraySupported);
    state(cudaDevAttrHostRegisterReadOnlySupported, 1, &p.hostRegisterReadOnlySupported);
    state(cudaDevAttrTimelineSemaphoreInteropSupported, 1, &p.timelineSemaphoreInteropSupported);
    state(cudaDevAttrMemoryPoolsSupported, 1, &p.memoryPoolsSupported);
    state(cudaDevAttrGPUDirectRDMASupported, 1, &p.gpuDirectRDMASupported);
    state(cudaDevAttrGPUDirectRDMAFlushWritesOptions, 1, &p.gpuDirectRDMAFlushWritesOptions);
    state(cudaDevAttrGPUDirectRDMAWritesOrdering, 100, &p.gpuDirectRDMAWritesOrdering);
    state(cudaDevAttrMemoryPoolSupportedHandleTypes, 9, &p.memoryPoolSupportedHandleTypes);
    state(cudaDevAttrClusterLaunch, 1, &p.clusterLaunch);
    state(cudaDevAttrDeferredMappingCudaArraySupported, 1, &p.deferredMappingCudaArraySupported);
    state(cudaDevAttrIpcEventSupport, 1, &p.ipcEventSupported);
    state(cudaDevAttrMemSyncDomainCount, 4);
    state(cudaDevAttrReserved129, 1, &p.unifiedFunctionPointers);
    state(cudaDevAttrNumaId, -1, &p.deviceNumaId);
    state(cudaDevAttrGpuPciDeviceId, 590352606, &p.gpuPciDeviceID);
    state(cudaDevAttrGpuPciSubsystemId, 381751518, &p.gpuPciSubsystemID);
    state(cudaDevAttrHostNumaMemoryPoolsSupported, 1);
    state(cudaDevAttrHostMemoryPoolsSupported, 1);
    // These have no name in the runtime API.
    for (const int attribute : {44, 96, 102, 103, 107, 110, 122, 123, 124, 127, 128, 141, 145})
        facts.attributes[attribute] = 1;
    return facts;
}

}  // namespace warpchalk::runtime
