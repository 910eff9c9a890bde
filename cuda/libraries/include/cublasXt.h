/* warpchalk's own declarations of cuBLASXt, whose matrices may be the host's. There is one GPU to share the work. */
#ifndef CUBLAS_XT_H_
#define CUBLAS_XT_H_

#include "cublas_v2.h"

#ifndef __CUDACC_RTC__
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cublasXtContext* cublasXtHandle_t;

cublasStatus_t cublasXtCreate(cublasXtHandle_t* handle);
cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle);
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int devices[]);
cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int side);
cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t handle, int* side);
cublasStatus_t cublasXtSgemm(cublasXtHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, size_t m,
    size_t n, size_t k, const float* alpha, const float* A, size_t lda, const float* B, size_t ldb, const float* beta,
    float* C, size_t ldc);
cublasStatus_t cublasXtDgemm(cublasXtHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, size_t m,
    size_t n, size_t k, const double* alpha, const double* A, size_t lda, const double* B, size_t ldb,
    const double* beta, double* C, size_t ldc);

#ifdef __cplusplus
}
#endif

#endif
#endif
