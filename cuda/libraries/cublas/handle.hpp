// A cuBLAS handle, and how a call that takes one begins and fails.
#pragma once

#include <cublas_v2.h>

#include <string>
#include <string_view>

#include "cuda/libraries/library_call.hpp"

struct cublasContext {
    cudaStream_t stream = nullptr;
    cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
    cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
    cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

namespace warpchalk::runtime::cublas {

// The library is not built with per-thread default streams, whatever the program is.
inline cudaStream_t true_stream(cudaStream_t given) {
    return given != nullptr ? given : cudaStreamLegacy;
}

// For a failure of the runtime, as this status.
LibraryStatus passed_on(cublasStatus_t status, cudaError_t error);
[[noreturn]] void fail(cublasStatus_t status, std::string advice);
void require_given(std::string_view name, const void* pointer);

cublasStatus_t with_handle(cublasHandle_t handle, const char* name, FunctionRef<void(const cublasContext&)> body);

// As in the reference BLAS, a wrong argument is also printed, by the routine's name and the argument's number.
class ArgumentJudge {
public:
    explicit ArgumentJudge(std::string routine) : routine_(std::move(routine)) {}

    void operation(int number, std::string_view name, cublasOperation_t value) const;
    void size(int number, std::string_view name, int value) const;
    void increment(int number, std::string_view name, int value) const;
    void leading_dimension(int number, std::string_view matrix, s64 value, s64 rows) const;
    // Number 0 prints nothing, nor does a routine with no name.
    [[noreturn]] void reject(int number, std::string advice) const;

private:
    std::string routine_;
};

}  // namespace warpchalk::runtime::cublas
