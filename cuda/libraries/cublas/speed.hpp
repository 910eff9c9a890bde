// How fast an H100 does cuBLAS's calls, by tests/data/hardware/cublas_rates.txt.
#pragma once

#include <library_types.h>

#include <string_view>

#include "cuda/libraries/library_call.hpp"

namespace warpchalk::runtime::cublas {

// Of a function whose time goes in moving its operands: "cublasSaxpy".
LibrarySpeed speed_of(std::string_view function);
// `type` is that of the factors.
LibrarySpeed speed_of_product(cudaDataType type, bool tf32, double operations);
LibrarySpeed speed_of_factoring(cudaDataType type, double side, double count);

}  // namespace warpchalk::runtime::cublas
