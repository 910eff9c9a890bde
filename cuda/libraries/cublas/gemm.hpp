// The many forms of gemm, brought to one.
#pragma once

#include <optional>
#include <string>

#include "cuda/libraries/cublas/arrays.hpp"

namespace warpchalk::runtime::cublas {

struct Gemm {
    struct Matrices {
        const void* start = nullptr;  // Or, in a listed batch, the device's array of pointers to them.
        cudaDataType type = CUDA_R_32F;
        int leading = 0;
        s64 stride = 0;
    };
    enum class Batch : u8 { none, strided, listed };

    cublasOperation_t transa = CUBLAS_OP_N;
    cublasOperation_t transb = CUBLAS_OP_N;
    int m = 0;
    int n = 0;
    int k = 0;
    const void* alpha = nullptr;
    Matrices a;
    Matrices b;
    const void* beta = nullptr;
    Matrices c;
    cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
    Batch batch = Batch::none;
    int count = 1;
    cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DEFAULT;
};

// What a form calls itself when it prints a wrong argument, and its arguments' numbers.
struct GemmForm {
    std::string routine;  // Without one, it prints nothing.
    int lda = 8;
    int ldb = 10;
    int ldc = 13;
    std::optional<int> count = 14;  // Without one, a negative count is no mistake.
    int algorithm = 0;
};

void check_gemm(const GemmForm& form, const Gemm& request);
void submit_gemm(const cublasContext& settings, const Gemm& request);
// Both, as a call of its own.
cublasStatus_t gemm(cublasHandle_t handle, const GemmForm& form, const Gemm& request,
                    const char* name = __builtin_FUNCTION());

}  // namespace warpchalk::runtime::cublas
