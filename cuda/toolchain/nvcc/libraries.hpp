// Our runtime library, and the CUDA libraries that are refused by name.
#pragma once

#include <string>
#include <string_view>

namespace warpchalk::nvcc {

inline constexpr std::string_view runtime_soname = "libcudart.so.13";

// Found from this program's own place. Throws InputError if it is missing.
std::string runtime_library();

// "cuBLAS" for "cublas_v2.h", "cublasSgemm" or "cublas"; empty for a name that belongs to no such library.
std::string_view refused_library(std::string_view name);

// Throws Unsupported. `use` is how the program came to need it: "includes cublas_v2.h".
[[noreturn]] void refuse_library(std::string_view library, std::string_view use);

}  // namespace warpchalk::nvcc
