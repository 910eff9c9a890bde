// The one device: queries, settings, waiting for it and resetting it.
#include <algorithm>
#include <cstdio>

#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/context/arrays.hpp"
#include "cuda/runtime/context/device_facts.hpp"
#include "cuda/runtime/context/memory.hpp"
#include "cuda/runtime/context/modules.hpp"
#include "cuda/runtime/context/streams.hpp"

namespace warpchalk::runtime {
namespace {

size_t& limit_setting(cudaLimit limit) {
    require(limit != cudaLimitDevRuntimeSyncDepth && static_cast<size_t>(limit) < device_settings().limits.size(),
            cudaErrorUnsupportedLimit);
    return device_settings().limits[limit];
}

// The answer to a question about a device.
template <typename T>
cudaError_t answer(T* result, T value, int device = 0, const char* name = __builtin_FUNCTION()) {
    return call(
        [&] {
            require_device_zero(device);
            given(result) = value;
        },
        Needs::device, name);
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
    if (count != nullptr) *count = 0;
    return answer(count, 1);
}

cudaError_t cudaGetDevice(int* device) {
    return answer(device, 0);
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wishes*/) {
    return answer(device, 0);
}

cudaError_t cudaSetDevice(int device) {
    return call([&] { require_device_zero(device); });
}

cudaError_t cudaInitDevice(int device, unsigned /*device_flags*/, unsigned /*flags*/) {
    return call([&] { require_device_zero(device); });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
    return call([&] { std::for_each_n(devices, devices != nullptr ? count : 0, require_device_zero); }, Needs::device);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return answer(properties, device_facts().properties, device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return call(
        [&] {
            require_device_zero(device);
            require(attribute > 0 && attribute < cudaDevAttrMax);
            given(value) = device_facts().attributes[attribute];
        },
        Needs::device);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
    return call(
        [&] {
            require_device_zero(device);
            std::snprintf(&given(text), static_cast<size_t>(std::max(size, 0)), "0000:00:00.0");
        },
        Needs::device);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const cudaChannelFormatDesc* /*format*/, int device) {
    return answer<size_t>(width, device_facts().attributes[cudaDevAttrMaxTexture1DLinearWidth], device);
}

cudaError_t cudaDriverGetVersion(int* version) {
    return call([&] { given(version) = session().has_device() ? CUDART_VERSION : 0; }, Needs::nothing);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    return call([&] { given(version) = CUDART_VERSION; }, Needs::nothing);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return call([&] {
        require((flags & ~unsigned{cudaDeviceMask}) == 0);
        device_settings().flags = flags | cudaDeviceMapHost;
    });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return call([&] { given(flags) = device_settings().flags; }, Needs::device);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return call([&] { limit_setting(limit) = value; });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
    return call([&] { given(value) = limit_setting(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    return call([&] { device_settings().cache = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
    return call([&] { given(preference) = device_settings().cache; });
}

// Banks have been four bytes wide, whatever is asked for, since Maxwell.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*bank_size*/) {
    return call([] {});
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* bank_size) {
    return answer(bank_size, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaCtxResetPersistingL2Cache() {
    return call([] {});
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    return answer(can, 0, device | peer);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
    return call([&] { require(false, peer == 0 ? cudaErrorPeerAccessUnsupported : cudaErrorInvalidDevice); });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return call([&] { require(false, peer == 0 ? cudaErrorPeerAccessNotEnabled : cudaErrorInvalidDevice); });
}

cudaError_t cudaDeviceSynchronize() {
    return call([] {
        forbid_during_capture(true);
        wait_for_device();
    });
}

cudaError_t cudaDeviceReset() {
    return call(
        [] {
            clear_context_after_reset();
            destroy_streams_and_events();
            handles<cudaArray>().clear();
            memory().release_all();
            modules().unload_all();
            device_settings() = {};
        },
        Needs::device);
}

// Every launch is counted, whether or not the program asks for that.
cudaError_t cudaProfilerStart() {
    return call([] {});
}

cudaError_t cudaProfilerStop() {
    return call([] {});
}
}

}  // namespace warpchalk::runtime
