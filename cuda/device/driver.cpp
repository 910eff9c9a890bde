#include "cuda/device/driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "cuda/device/measure.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gpu {
namespace {

void* driver_library() {
    static void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    return library;
}

std::string driver_error_name(CUresult result) {
    const char* name = nullptr;
    WARPCHALK_TRY_DRIVER(cuGetErrorName, result, &name);
    return name != nullptr ? name : fmt::format("error {}", static_cast<int>(result));
}

}  // namespace

DriverError::DriverError(const std::string& function, CUresult result)
    : std::runtime_error(fmt::format("{} failed with {}", function, driver_error_name(result))),
      name(driver_error_name(result)) {}

bool driver_is_installed() {
    return driver_library() != nullptr;
}

void* driver_function(const char* name) {
    if (!driver_is_installed()) throw Unsupported("no NVIDIA driver is installed");
    void* function = dlsym(driver_library(), name);
    if (function == nullptr) throw Unsupported(fmt::format("the NVIDIA driver is too old: it has no {}", name));
    return function;
}

}  // namespace warpchalk::gpu
