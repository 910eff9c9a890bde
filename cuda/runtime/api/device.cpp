// The one device: queries, settings, waiting for it and resetting it.
#include <bit>

#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {
namespace {

constexpr std::string_view bus_id = "0000:00:00.0";

void set_device_flags(unsigned flags) {
    constexpr unsigned kept = cudaDeviceScheduleMask | cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops;
    require((flags & ~unsigned{cudaDeviceMask}) == 0 && std::popcount(flags & cudaDeviceScheduleMask) <= 1);
    context().settings.flags = (flags & kept) | cudaDeviceMapHost;
}

// Whether `[domain:]bus:device.function`, in hexadecimal, is where our device is.
bool is_our_bus_id(std::string_view text) {
    require(text.find(':') != std::string_view::npos &&
            text.find_first_not_of("0123456789abcdefABCDEF:.") == std::string_view::npos);
    return text.find_first_not_of("0:.") == std::string_view::npos;
}

// The answer to a question about a device.
template <typename T>
cudaError_t answer(T* result, T value, int device = 0, const char* name = __builtin_FUNCTION()) {
    return call(
        Needs::device,
        [&] {
            require(result != nullptr);
            require_device_zero(device);
            *result = value;
        },
        name);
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

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wishes) {
    return answer(wishes != nullptr ? device : nullptr, 0);
}

cudaError_t cudaSetDevice(int device) {
    return call([&] { require_device_zero(device); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
    return call([&] {
        require_device_zero(device);
        if ((flags & cudaInitDeviceFlagsAreValid) != 0) set_device_flags(device_flags);
    });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
    return call(Needs::device, [&] {
        require(count == 0 || count == 1);
        if (count == 1) require_device_zero(given(devices));
    });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return answer(properties, context().facts.properties, device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    return call(Needs::device, [&] {
        require(value != nullptr);
        require_device_zero(device);
        require(attribute > 0 && attribute < cudaDevAttrMax);
        *value = context().facts.attributes[attribute];
    });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
    return call(Needs::device, [&] {
        require(text != nullptr && size > 0);
        require_device_zero(device);
        text[bus_id.copy(text, static_cast<size_t>(size) - 1)] = 0;
        require(static_cast<size_t>(size) > bus_id.size());
    });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
    return call(Needs::device, [&] {
        require(device != nullptr && text != nullptr);
        require(is_our_bus_id(text), cudaErrorInvalidDevice);
        *device = 0;
    });
}

cudaError_t cudaDriverGetVersion(int* version) {
    return call(Needs::nothing, [&] { given(version) = session().has_device() ? CUDART_VERSION : 0; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    return call(Needs::nothing, [&] { given(version) = CUDART_VERSION; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return call([&] { set_device_flags(flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
    return call(Needs::device, [&] { given(flags) = context().settings.flags; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    return call([&] {
        forbid_during_capture();
        require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual);
        context().settings.cache = preference;
    });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
    return call([&] { given(preference) = context().settings.cache; });
}

// Banks have been four bytes wide, whatever is asked for, since Maxwell.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig bank_size) {
    return call([&] { require(static_cast<unsigned>(bank_size) <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* bank_size) {
    return answer(bank_size, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaCtxResetPersistingL2Cache() {
    return call([] {});
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
    return call(Needs::device, [&] {
        require_device_zero(device | peer);
        given(can) = 0;
    });
}

// It takes two devices.
cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr /*attribute*/, int /*from*/, int /*to*/) {
    return answer(value, 0, cudaInvalidDeviceId);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    return call([&] {
        require_device_zero(peer);
        throw Failure{flags == 0 ? cudaErrorPeerAccessUnsupported : cudaErrorInvalidValue};
    });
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
    return call(Needs::device, [] {
        context().backlog.wait_out({host::Awaited::device});
        context().reset();
    });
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
