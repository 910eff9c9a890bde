// The entry points of gemm.
#include "cuda/libraries/cublas/gemm.hpp"

namespace warpchalk::runtime::cublas {
namespace {

template <class T>
Gemm::Matrices typed(const T* start, int leading, s64 stride = 0) {
    return {start, type_of<T>, leading, stride};
}

template <class T>
Gemm::Matrices listed_at(T* const* pointers, int leading) {
    return {static_cast<const void*>(pointers), type_of<std::remove_const_t<T>>, leading};
}

}  // namespace

extern "C" {

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                              int k, const float* alpha, const float* A, int lda, const float* B, int ldb,
                              const float* beta, float* C, int ldc) {
    return gemm(
        handle, {"SGEMM"},
        {transa, transb, m, n, k, alpha, typed(A, lda), typed(B, ldb), beta, typed(C, ldc), CUBLAS_COMPUTE_32F});
}

cublasStatus_t cublasSgemmBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                                  int n, int k, const float* alpha, const float* const* A, int lda,
                                  const float* const* B, int ldb, const float* beta, float* const* C, int ldc,
                                  int count) {
    return gemm(handle, {"SgemmBatched"},
                {transa, transb, m, n, k, alpha, listed_at(A, lda), listed_at(B, ldb), beta, listed_at(C, ldc),
                 CUBLAS_COMPUTE_32F, Gemm::Batch::listed, count});
}

cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                         int m, int n, int k, const float* alpha, const float* A, int lda,
                                         long long strideA, const float* B, int ldb, long long strideB,
                                         const float* beta, float* C, int ldc, long long strideC, int count) {
    return gemm(handle, {"SgemmStridedBatched"},
                {transa, transb, m, n, k, alpha, typed(A, lda, strideA), typed(B, ldb, strideB), beta,
                 typed(C, ldc, strideC), CUBLAS_COMPUTE_32F, Gemm::Batch::strided, count});
}

cublasStatus_t cublasDgemm_v2(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                              int k, const double* alpha, const double* A, int lda, const double* B, int ldb,
                              const double* beta, double* C, int ldc) {
    return gemm(
        handle, {"DGEMM"},
        {transa, transb, m, n, k, alpha, typed(A, lda), typed(B, ldb), beta, typed(C, ldc), CUBLAS_COMPUTE_64F});
}

cublasStatus_t cublasDgemmBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                                  int n, int k, const double* alpha, const double* const* A, int lda,
                                  const double* const* B, int ldb, const double* beta, double* const* C, int ldc,
                                  int count) {
    return gemm(handle, {"DgemmBatched"},
                {transa, transb, m, n, k, alpha, listed_at(A, lda), listed_at(B, ldb), beta, listed_at(C, ldc),
                 CUBLAS_COMPUTE_64F, Gemm::Batch::listed, count});
}

cublasStatus_t cublasDgemmStridedBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                         int m, int n, int k, const double* alpha, const double* A, int lda,
                                         long long strideA, const double* B, int ldb, long long strideB,
                                         const double* beta, double* C, int ldc, long long strideC, int count) {
    return gemm(handle, {"DgemmStridedBatched"},
                {transa, transb, m, n, k, alpha, typed(A, lda, strideA), typed(B, ldb, strideB), beta,
                 typed(C, ldc, strideC), CUBLAS_COMPUTE_64F, Gemm::Batch::strided, count});
}

cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                             int k, const float* alpha, const void* A, cudaDataType Atype, int lda, const void* B,
                             cudaDataType Btype, int ldb, const float* beta, void* C, cudaDataType Ctype, int ldc) {
    return gemm(
        handle, {"SGEMM_EX "},
        {transa, transb, m, n, k, alpha, {A, Atype, lda}, {B, Btype, ldb}, beta, {C, Ctype, ldc}, CUBLAS_COMPUTE_32F});
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                            int k, const void* alpha, const void* A, cudaDataType Atype, int lda, const void* B,
                            cudaDataType Btype, int ldb, const void* beta, void* C, cudaDataType Ctype, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algo) {
    return gemm(handle, {"GEMM_EX ", 9, 12, 16, 0, 18},
                {transa,
                 transb,
                 m,
                 n,
                 k,
                 alpha,
                 {A, Atype, lda},
                 {B, Btype, ldb},
                 beta,
                 {C, Ctype, ldc},
                 compute,
                 Gemm::Batch::none,
                 1,
                 algo});
}

cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                                   int n, int k, const void* alpha, const void* const* A, cudaDataType Atype, int lda,
                                   const void* const* B, cudaDataType Btype, int ldb, const void* beta, void* const* C,
                                   cudaDataType Ctype, int ldc, int count, cublasComputeType_t compute,
                                   cublasGemmAlgo_t algo) {
    return gemm(handle, {"GEMM_EX ", 9, 12, 16, 0, 19},
                {transa,
                 transb,
                 m,
                 n,
                 k,
                 alpha,
                 {static_cast<const void*>(A), Atype, lda},
                 {static_cast<const void*>(B), Btype, ldb},
                 beta,
                 {static_cast<const void*>(C), Ctype, ldc},
                 compute,
                 Gemm::Batch::listed,
                 count,
                 algo});
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                          int m, int n, int k, const void* alpha, const void* A, cudaDataType Atype,
                                          int lda, long long strideA, const void* B, cudaDataType Btype, int ldb,
                                          long long strideB, const void* beta, void* C, cudaDataType Ctype, int ldc,
                                          long long strideC, int count, cublasComputeType_t compute,
                                          cublasGemmAlgo_t algo) {
    return gemm(handle, {"GEMM_EX ", 9, 13, 18, std::nullopt, 22},
                {transa,
                 transb,
                 m,
                 n,
                 k,
                 alpha,
                 {A, Atype, lda, strideA},
                 {B, Btype, ldb, strideB},
                 beta,
                 {C, Ctype, ldc, strideC},
                 compute,
                 Gemm::Batch::strided,
                 count,
                 algo});
}

cublasStatus_t cublasHgemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                           int k, const __half* alpha, const __half* A, int lda, const __half* B, int ldb,
                           const __half* beta, __half* C, int ldc) {
    return gemm(
        handle, {"HGEMM"},
        {transa, transb, m, n, k, alpha, typed(A, lda), typed(B, ldb), beta, typed(C, ldc), CUBLAS_COMPUTE_16F});
}

cublasStatus_t cublasHgemmBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                                  int n, int k, const __half* alpha, const __half* const* A, int lda,
                                  const __half* const* B, int ldb, const __half* beta, __half* const* C, int ldc,
                                  int count) {
    return gemm(handle, {"HgemmBatched"},
                {transa, transb, m, n, k, alpha, listed_at(A, lda), listed_at(B, ldb), beta, listed_at(C, ldc),
                 CUBLAS_COMPUTE_16F, Gemm::Batch::listed, count});
}

cublasStatus_t cublasHgemmStridedBatched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                         int m, int n, int k, const __half* alpha, const __half* A, int lda,
                                         long long strideA, const __half* B, int ldb, long long strideB,
                                         const __half* beta, __half* C, int ldc, long long strideC, int count) {
    return gemm(handle, {"HgemmStridedBatched"},
                {transa, transb, m, n, k, alpha, typed(A, lda, strideA), typed(B, ldb, strideB), beta,
                 typed(C, ldc, strideC), CUBLAS_COMPUTE_16F, Gemm::Batch::strided, count});
}

}  // extern "C"
}  // namespace warpchalk::runtime::cublas
