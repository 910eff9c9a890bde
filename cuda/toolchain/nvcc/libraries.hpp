// Our runtime library, and how what it lacks of the CUDA libraries is refused by name.
#pragma once

#include <string>
#include <string_view>

namespace warpchalk::nvcc {

inline constexpr std::string_view runtime_soname = "libcudart.so.13";

// Found from this program's own place. Throws InputError if it is missing.
std::string runtime_library();

// "cuBLAS" for "cublas_v2.h", "cublasSgemm" or "cublas"; empty for a name that belongs to no such library.
std::string_view library_of(std::string_view name);
// Likewise for a type, a function or a constant, but only of a library that no header here declares.
std::string_view undeclared_library(std::string_view identifier);

// Assembly code that defines each function of a library that the linker's log misses, as a refusal of itself. Empty if
// there are none.
std::string refusing_functions(std::string_view linker_log);

// Throws Unsupported. `use` is how the program came to need it: "uses cufftHandle at a.cu:3".
[[noreturn]] void refuse_library(std::string_view library, std::string_view use);

}  // namespace warpchalk::nvcc
