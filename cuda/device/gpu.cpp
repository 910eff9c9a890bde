#include "cuda/device/gpu.hpp"

#include <fmt/format.h>

#include <ctime>

#include "cuda/device/driver.hpp"
#include "cuda/device/measure.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::gpu {
namespace {

constexpr int oldest_architecture = 75;

// The driver API tells only which CUDA it supports; the kernel module knows the release.
std::string driver_text(int cuda_version) {
    const std::string cuda = fmt::format("CUDA {}.{}", cuda_version / 1000, cuda_version % 1000 / 10);
    try {
        const std::string about = read_file_start("/proc/driver/nvidia/version", 200);
        const std::size_t dot = about.find('.');
        if (dot == std::string::npos) return "for " + cuda;
        const std::size_t begin = about.rfind(' ', dot) + 1;
        return fmt::format("{} ({})", about.substr(begin, about.find(' ', dot) - begin), cuda);
    } catch (const InputError&) {
        return "for " + cuda;
    }
}

std::string todays_date() {
    const std::time_t now = std::time(nullptr);
    std::tm utc{};
    gmtime_r(&now, &utc);
    return fmt::format("{}-{:02}-{:02}", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday);
}

int count_gpus() {
    int count = 0;
    try {
        WARPCHALK_DRIVER(cuInit, 0);
        WARPCHALK_DRIVER(cuDeviceGetCount, &count);
    } catch (const DriverError& error) {
        throw NoGpu(fmt::format("the NVIDIA driver finds no GPU ({})", error.name));
    }
    if (count == 0) throw NoGpu("the NVIDIA driver finds no GPU");
    return count;
}

}  // namespace

Gpu open_gpu(u32 number) {
    const auto count = static_cast<u32>(count_gpus());
    if (number >= count)
        throw InputError(fmt::format("there is no GPU {}: this computer has {}, numbered from 0", number, count));
    Gpu gpu;
    WARPCHALK_DRIVER(cuDeviceGet, &gpu.device, static_cast<int>(number));
    std::array<char, 256> name{};
    WARPCHALK_DRIVER(cuDeviceGetName, name.data(), static_cast<int>(name.size()) - 1, gpu.device);
    int major = 0;
    int minor = 0;
    WARPCHALK_DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu.device);
    WARPCHALK_DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu.device);
    gpu.target.architecture = 10 * major + minor;
    if (gpu.target.architecture < oldest_architecture)
        throw NoGpu(fmt::format("the {} is sm_{}, and sm_{} or later is needed", name.data(), gpu.target.architecture,
                                oldest_architecture));
    WARPCHALK_DRIVER(cuDriverGetVersion, &gpu.target.cuda_version);
    gpu.origin = {name.data(), driver_text(gpu.target.cuda_version), todays_date()};
    CUcontext context = nullptr;
    WARPCHALK_DRIVER(cuDevicePrimaryCtxRetain, &context, gpu.device);
    WARPCHALK_DRIVER(cuCtxSetCurrent, context);
    return gpu;
}

}  // namespace warpchalk::gpu
